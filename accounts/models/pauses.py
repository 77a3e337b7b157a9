from datetime import datetime

from django.db import models
from django.utils import timezone

from accounts.models.members import Agent
from accounts.models.tenants import TenantOwned
from accounts.modes import PAUSE_MODES


class Pause(TenantOwned):
    """A pause of a person's memory, which `accounts/modes.py` enforces.

    It names its person by keyed hash, so that it outlives their erasure.
    """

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
