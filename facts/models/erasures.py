import uuid
from typing import ClassVar

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from accounts.models import Tenant, TenantOwned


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


class Tombstone(TenantOwned):
    """A keyed hash of erased words and their source, so that a replayed write is recognised."""

    digest = models.CharField(max_length=64, db_index=True)
    expires_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        default_related_name = "tombstones"
