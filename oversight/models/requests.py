from calendar import monthrange
from datetime import date

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import TenantOwned


class RequestKind(models.TextChoices):
    ACCESS = "access", _("Access")
    CORRECTION = "correction", _("Correction")
    RESTRICTION = "restriction", _("Restriction")
    ERASURE = "erasure", _("Erasure")


class RequestOutcome(models.TextChoices):
    COMPLETED = "completed", _("Completed")
    REFUSED = "refused", _("Refused")
    WITHDRAWN = "withdrawn", _("Withdrawn")


class RequestStep(models.TextChoices):
    """What was done about a request, as the reason of an event. Its receipt is read from these."""

    EXTENDED = "extended", _("Due date extended")
    BUNDLE_MADE = "bundle_made", _("Bundle downloaded")
    CORRECTED = "corrected", _("Fact corrected")
    RESTRICTED = "restricted", _("Memory restricted")
    ERASED = "erased", _("Erasure carried out")


class PersonRequest(TenantOwned):
    """What a person asked for. It holds our id for them and no words, so it outlives them."""

    MONTHS, EXTENDED_MONTHS = 1, 3
    MAX_REFERENCE = 100

    subject = models.UUIDField(db_index=True)
    user_was_known = models.BooleanField(default=True)
    external_reference = models.CharField(
        max_length=MAX_REFERENCE, blank=True, help_text="The tenant's own case number."
    )
    kind = models.CharField(max_length=12, choices=RequestKind)
    received_on = models.DateField()
    due_on = models.DateField()
    outcome = models.CharField(max_length=10, choices=RequestOutcome, blank=True)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        default_related_name = "person_requests"
        verbose_name = _("request")
        indexes = [models.Index(fields=["tenant", "closed_at", "due_on"])]
        constraints = [
            models.CheckConstraint(
                name="closed_with_an_outcome",
                condition=models.Q(closed_at=None, outcome="")
                | (models.Q(closed_at__isnull=False) & ~models.Q(outcome="")),
            )
        ]

    @property
    def number(self) -> str:
        return self.pk.hex[:8].upper()

    @property
    def reference(self) -> str:
        return self.external_reference or self.number

    @property
    def state(self) -> str:
        return "open" if self.is_open else "closed"

    @property
    def is_open(self) -> bool:
        return self.closed_at is None

    @property
    def is_extended(self) -> bool:
        return self.due_on > self.months_on(self.MONTHS)

    @property
    def days_left(self) -> int:
        return (self.due_on - timezone.localdate()).days

    def months_on(self, months: int) -> date:
        """The same day in a later month than it was received, or that month's last."""
        year, month = divmod(self.received_on.year * 12 + self.received_on.month - 1 + months, 12)
        return date(year, month + 1, min(self.received_on.day, monthrange(year, month + 1)[1]))
