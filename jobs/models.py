from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone

# No wait is this long, so a time further off was set by a clock that has since been put right.
_IMPOSSIBLE_WAIT = timedelta(hours=3)


class Job(models.Model):
    """One unit of work that is waiting or under way. It is deleted when it is done."""

    id = models.UUIDField(primary_key=True, help_text="Made from the next three, so none doubles.")
    task = models.CharField(max_length=100)
    tenant_id = models.UUIDField()
    ids = models.JSONField(help_text="The task's arguments. Never text.")
    due_at = models.DateTimeField(default=timezone.now)
    held_until = models.DateTimeField(
        default=timezone.now, help_text="Until then, its message is on its way or it is running."
    )
    lease = models.UUIDField(null=True, help_text="Names the run that may finish it.")
    attempts = models.PositiveIntegerField(default=0, help_text="Since it last made progress.")

    class Meta:
        indexes = [models.Index(fields=["task", "tenant_id", "due_at"], name="job_next")]

    def __str__(self) -> str:
        return f"{self.task} {self.pk}"

    @staticmethod
    def is_due() -> Q:
        return _has_passed("due_at")

    @staticmethod
    def is_free() -> Q:
        return _has_passed("held_until")


def _has_passed(column: str) -> Q:
    now = timezone.now()
    return Q(**{f"{column}__lte": now}) | Q(**{f"{column}__gt": now + _IMPOSSIBLE_WAIT})
