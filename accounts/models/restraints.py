"""Pauses and holds name a person by keyed hash, so that they outlive the person's erasure."""

from datetime import datetime

from django.db import models
from django.utils import timezone

from accounts.models.members import Agent
from accounts.models.tenants import TenantOwned
from accounts.modes import PAUSE_MODES


class Pause(TenantOwned):
    person_key = models.CharField(max_length=64, db_index=True)
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, help_text="None: every agent.")
    mode = models.CharField(max_length=10, choices=[(m.value, m.label) for m in PAUSE_MODES])
    until = models.DateTimeField(null=True, db_index=True)
    is_restriction = models.BooleanField(default=False, help_text="It also stops expiry.")

    class Meta:
        default_related_name = "pauses"
        indexes = [
            models.Index(
                fields=["tenant"], condition=models.Q(is_restriction=True), name="restrictions"
            )
        ]

    @staticmethod
    def standing(now: datetime | None = None) -> models.Q:
        return models.Q(until=None) | models.Q(until__gt=now or timezone.now())


class Hold(TenantOwned):
    """A legal hold on a person or a scope. Its reason is the note on the event that placed it."""

    person_key = models.CharField(max_length=64, blank=True, db_index=True)
    scope_id = models.UUIDField(null=True, db_index=True)
    released_at = models.DateTimeField(null=True)

    class Meta:
        default_related_name = "holds"
        indexes = [
            models.Index(fields=["tenant"], condition=models.Q(released_at=None), name="open_holds")
        ]
        constraints = [
            models.CheckConstraint(
                name="hold_subject",
                condition=models.Q(person_key="", scope_id__isnull=False)
                | (~models.Q(person_key="") & models.Q(scope_id=None)),
            )
        ]
