from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from django.db import models

from audit.hashing import FORMAT, GENESIS


class Chain(models.Model):
    """A tenant's chain, under the tenant's id. Its row is the lock that every change takes."""

    id = models.UUIDField(primary_key=True)
    length = models.PositiveBigIntegerField(default=0)
    head = models.CharField(max_length=64, default=GENESIS)
    journal_position = models.PositiveBigIntegerField(default=0)


class Event(models.Model):
    chain = models.ForeignKey(Chain, models.PROTECT, related_name="events", db_index=False)
    sequence = models.PositiveBigIntegerField()
    format = models.PositiveSmallIntegerField(default=FORMAT)
    at = models.DateTimeField()
    action = models.CharField(max_length=40)
    via = models.CharField(max_length=20)
    person = models.UUIDField(null=True, help_text="Who acted, or was acted for.")
    agent = models.UUIDField(null=True)
    credential = models.UUIDField(null=True)
    subject = models.UUIDField(null=True, help_text="Whose memory or access it concerns.")
    scope = models.UUIDField(null=True)
    target = models.UUIDField(null=True, help_text="The fact, proposal, key or other object.")
    version = models.PositiveIntegerField(null=True)
    source = models.UUIDField(null=True, help_text="The conversation or run.")
    expires_at = models.DateTimeField(null=True)
    reason = models.CharField(max_length=40, blank=True)
    details = models.JSONField(default=dict)
    commitment = models.CharField(max_length=64, blank=True)
    previous = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chain", "sequence"], name="event_order")]
        indexes = [
            # With the chain in it, or SQLite would as soon read all of a tenant's events by time.
            models.Index(fields=["target", "chain", "sequence"], name="event_target"),
            models.Index(fields=["subject", "sequence"]),
            models.Index(fields=["chain", "at"]),
            models.Index(
                fields=["scope"], condition=models.Q(action="grant.changed"), name="scope_grants"
            ),
        ]

    def body(self) -> dict[str, Any]:
        """Everything that the hash covers, as JSON values."""
        body = {name: as_json(getattr(self, name)) for name in HASHED_FIELDS}
        return {"tenant": str(self.chain_id), **body}


HASHED_FIELDS = (
    *("sequence", "format", "at", "action", "via", "person", "agent", "credential", "subject"),
    *("scope", "target", "version", "source", "expires_at", "reason", "details", "commitment"),
    "previous",
)


def as_json(value: Any) -> Any:
    match value:
        case datetime():
            return value.astimezone(UTC).isoformat(timespec="microseconds")
        case UUID() | str():
            return str(value)
        case list() | tuple():
            return [as_json(item) for item in value]
        case dict():
            return {key: as_json(item) for key, item in value.items()}
    return value
