from datetime import datetime, timedelta
from functools import cache, cached_property
from typing import Any, ClassVar

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from simple_history.manager import HistoryManager
from simple_history.models import HistoricalRecords

from accounts.models import Person, random_key
from audit.hashing import commitment
from facts.models.content import Content


class Retirement(models.TextChoices):
    BY_PERSON = "by_person", _("Stopped by a person")
    BY_AGENT = "by_agent", _("Forgotten by the agent")
    EXPIRED = "expired", _("Expired")
    EVICTED = "evicted", _("Made room for a newer fact")
    UNUSED = "unused", _("Never used")
    REPLACED = "replaced", _("Replaced by a newer fact")
    POLICY = "policy", _("No longer allowed by policy")
    FAILING = "failing", _("Kept failing")
    ROLLED_BACK = "rolled_back", _("Undone by an admin")


class _Versions(HistoryManager):
    @classmethod
    @cache
    def from_queryset(cls, queryset: type) -> Any:
        """django-simple-history would make a new class each time that `history` is read."""
        return super().from_queryset(queryset)

    def get_queryset(self) -> models.QuerySet[Any]:
        """One fact's own `history` is whole, since deleting the fact deletes through it."""
        found = super().get_queryset()
        return found if self.instance else found.filter(is_erased=False)


class _Unerased(models.Manager["Fact"]):
    def get_queryset(self) -> models.QuerySet["Fact"]:
        return super().get_queryset().filter(is_erased=False)


class Fact(Content):
    GRACE = timedelta(days=30)
    FLAGS = ("pinned", "all_agents", "vouched", "expiry_is_persons")

    version = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField()
    expiry_is_persons = models.BooleanField(default=False, help_text="Agents do not renew it.")
    confirmed_at = models.DateTimeField(default=timezone.now)
    vouched = models.BooleanField(default=False, help_text="A person wrote or approved it.")
    approver = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="approved_facts")
    pinned = models.BooleanField(default=False)
    all_agents = models.BooleanField(default=False)
    retired_at = models.DateTimeField(null=True)
    retirement = models.CharField(max_length=12, choices=Retirement, blank=True)
    commitment_key = models.CharField(max_length=32, default=random_key)
    is_erased = models.BooleanField(default=False, help_text="A later step deletes the row.")

    # Every query leaves out erased facts and their versions, so no reader can forget to.
    across_tenants: ClassVar[models.Manager["Fact"]] = _Unerased()
    including_erased: ClassVar[models.Manager["Fact"]] = models.Manager()
    history = HistoricalRecords(
        cascade_delete_history=True,
        history_manager=_Versions,
        no_db_index=["scope", "tenant"],
    )

    class Meta:
        default_related_name = "facts"
        indexes = [
            models.Index(
                fields=["expires_at"], condition=models.Q(retired_at=None), name="fact_expiring"
            ),
            models.Index(
                fields=["retired_at"],
                condition=models.Q(retired_at__isnull=False),
                name="fact_retired",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["scope", "topic"],
                condition=models.Q(retired_at=None) & ~models.Q(topic=""),
                name="one_value_per_topic",
            ),
            models.CheckConstraint(
                condition=models.Q(retired_at=None, retirement="")
                | (models.Q(retired_at__isnull=False) & ~models.Q(retirement="")),
                name="retired_for_a_reason",
            ),
            models.CheckConstraint(condition=~models.Q(origin="inferred"), name="never_inferred"),
        ]

    @staticmethod
    def live(now: datetime | None = None) -> models.Q:
        """Expiry applies when a fact is read, whether or not upkeep has run."""
        return models.Q(retired_at=None, expires_at__gt=now or timezone.now())

    @property
    def is_live(self) -> bool:
        return self.retired_at is None and self.expires_at > timezone.now()

    @cached_property
    def disputed(self) -> bool:
        """Lists annotate this, to save a query for each fact."""
        return self.disputes.exists()

    @property
    def rivals(self) -> list["Fact"]:
        """The facts in use that seem to contradict it."""
        raisers = dict.fromkeys(dispute.raised_by for dispute in self.disputes.all())
        return [fact for fact in raisers if fact and fact.is_live]

    @property
    def is_protected(self) -> bool:
        """Whether it is beyond eviction, and beyond an agent's change without approval."""
        return self.vouched or self.pinned

    def change_since(self, seen: int) -> str:
        then = self.history.filter(version=seen).first()
        if then is None or self.differs(then, self.WORDS):
            return gettext("Its words are different now.")
        if not self.is_live:
            return gettext("It is no longer in use.")
        if then.retired_at:
            return gettext("It is in use again.")
        return gettext("Its words are the same, but not how it is kept.")

    def attestation(self) -> dict[str, Any]:
        """What the chain says of this fact, as arguments of `chain.record`."""
        return {
            "target": self.pk,
            "scope": self.scope_id,
            "version": self.version,
            "expires_at": self.expires_at,
            "commitment": commitment(self.commitment_key, self.words),
            "retired": self.retired_at is not None,
            "always": self.always,
            "standing_order": self.standing_order,
            "all_agents": self.all_agents,
        }


class FactIndex(models.Model):
    """What changes without making a version: the fact as the model read it, and its counters."""

    fact = models.OneToOneField(Fact, models.CASCADE, primary_key=True, related_name="index")
    model = models.CharField(max_length=255, db_index=True)
    sentence = models.BinaryField()
    subject = models.CharField(max_length=12, blank=True, help_text="Blank until it is read.")
    used = models.PositiveIntegerField(default=0)
    unused = models.PositiveIntegerField(default=0)
    successes = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    failures_in_a_row = models.PositiveIntegerField(default=0)
    author_left = models.BooleanField(default=False)
    is_withheld = models.BooleanField(
        default=False, help_text="From agents, until a search tells if it copies an erased fact."
    )

    class Meta:
        indexes = [
            models.Index(fields=["fact"], condition=models.Q(is_withheld=True), name="withheld")
        ]


class Dispute(models.Model):
    """A likely contradiction of a fact. It outlasts its proposal, until someone settles it."""

    fact = models.ForeignKey(Fact, models.CASCADE, related_name="disputes")
    proposal = models.ForeignKey("Proposal", models.SET_NULL, null=True, related_name="disputes")
    raised_by = models.ForeignKey(
        Fact, models.CASCADE, null=True, related_name="+", help_text="A fact that a person wrote."
    )
