import uuid
from typing import Any, ClassVar

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from accounts.models import Tenant, TenantOwned
from conversations.models import Unsearched


class Erasure(models.Model):
    """The receipt of an erasure. It outlives its person, and even its tenant."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    tenant = models.ForeignKey(Tenant, models.SET_NULL, null=True, related_name="erasures")
    created_at = models.DateTimeField(default=timezone.now)
    action = models.CharField(max_length=40)
    target = models.UUIDField()
    person_key = models.CharField(max_length=64, blank=True, db_index=True)
    reach = models.JSONField(
        default=dict, help_text='Whose data it touched: "people", "person_keys" and "scopes".'
    )
    counts = models.JSONField(default=dict, help_text="What was removed from each store.")
    held_copy = models.JSONField(
        null=True, encoder=DjangoJSONEncoder, help_text="Kept for compliance, under a legal hold."
    )
    scrubbed_at = models.DateTimeField(null=True, help_text="When the bytes left SQLite's files.")

    searches_later = False  # Set on a preview whose search is too large to be shown.

    across_tenants: ClassVar[models.Manager["Erasure"]] = models.Manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["created_at"], condition=models.Q(scrubbed_at=None), name="to_scrub"
            )
        ]

    @property
    def is_held(self) -> bool:
        return self.held_copy is not None

    def whole_held_copy(self) -> dict[str, list[dict[str, Any]]]:
        """`held_copy`, joined with the parts that a large erasure's later steps have added."""
        whole: dict[str, list[dict[str, Any]]] = {}
        parts = self.held_parts.order_by("created_at").values_list("rows", flat=True)
        for part in (self.held_copy or {}, *parts):
            for store, rows in part.items():
                whole.setdefault(store, []).extend(rows)
        return whole

    @property
    def progress(self) -> int:
        """How much is done, in percent: of removing rows, and then of searching for copies."""
        if self._state.adding:
            return 0 if self.searches_later else 100
        for unfinished in Unfinished.across_tenants.filter(erasure=self):
            return min(99, 100 - 100 * unfinished.rows_left // unfinished.rows)
        if not (steps := dict(self.searches.values_list("pk", "steps"))):
            return 100
        waiting = Unsearched.across_tenants.filter(search_id__in=steps)
        left = waiting.aggregate(left=models.Sum("steps_left", default=0))["left"]
        return min(99, 100 - 100 * left // sum(steps.values()))

    @property
    def is_deleting(self) -> bool:
        return Unfinished.across_tenants.filter(erasure=self.pk).exists()

    @property
    def is_searching(self) -> bool:
        return Search.across_tenants.filter(erasure=self.pk).exists()


class Search(TenantOwned):
    """An erasure's unfinished search for other copies. It is deleted when it ends."""

    erasure = models.ForeignKey(Erasure, models.CASCADE)
    scope_id = models.UUIDField(help_text="Where the facts were kept.")
    is_personal = models.BooleanField()
    encrypted_wordings = models.TextField(help_text="What it looks for, encrypted.")
    spared = models.JSONField(default=list, help_text="The keys of passages that are to stay.")
    steps = models.PositiveIntegerField(help_text="One for each wording and person.")
    due_at = models.DateTimeField(db_index=True)

    class Meta:
        default_related_name = "searches"


class Unfinished(TenantOwned):
    """A large erasure whose rows are still going, a step at a time. It is deleted when it ends."""

    erasure = models.ForeignKey(Erasure, models.CASCADE)
    agent_id = models.UUIDField(null=True, help_text="If only one agent's memory is erased.")
    turn_ids = models.JSONField(default=list, help_text="Those cited for a scope's facts.")
    before = models.DateTimeField(help_text="A person's later memory is not part of it.")
    rows = models.PositiveIntegerField()
    rows_left = models.PositiveIntegerField()
    due_at = models.DateTimeField(db_index=True)

    class Meta:
        default_related_name = "unfinished"


class HeldPart(TenantOwned):
    """More of a receipt's `held_copy`: the rows that went in one step of a large erasure."""

    erasure = models.ForeignKey(Erasure, models.CASCADE)
    rows = models.JSONField(encoder=DjangoJSONEncoder, help_text="By store, as in `held_copy`.")

    class Meta:
        default_related_name = "held_parts"


class CitedTurn(models.Model):
    """A turn that was cited for a fact or proposal, besides those that it names itself."""

    turn_id = models.UUIDField()
    fact = models.ForeignKey("Fact", models.CASCADE, null=True)
    proposal = models.ForeignKey("Proposal", models.CASCADE, null=True)

    class Meta:
        default_related_name = "cited_turns"


class RemovalKind(models.TextChoices):
    ERASED = "erased"
    STOPPED = "stopped"
    REJECTED = "rejected"
    CLEARED = "cleared"  # Erased with all the rest of a person's memory.


class Removal(TenantOwned):
    """Keyed hashes of the words of a fact that a person removed, and when they removed it."""

    kind = models.CharField(max_length=10, choices=RemovalKind)
    person_key = models.CharField(max_length=64, blank=True, db_index=True)
    agent_id = models.UUIDField(null=True, help_text="None: every agent of the person's.")
    scope_id = models.UUIDField(null=True, db_index=True, help_text="For a shared fact.")
    words = models.JSONField()
    names = models.JSONField(default=list)
    expires_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        default_related_name = "removals"

    def as_journalled(self) -> dict[str, Any]:
        return {each.attname: getattr(self, each.attname) for each in self._meta.concrete_fields}


class Tombstone(TenantOwned):
    """A keyed hash of erased words and their source, so that a replayed write is recognised."""

    digest = models.CharField(max_length=64, db_index=True)
    expires_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        default_related_name = "tombstones"
