from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.errors import Conflict
from accounts.models import Person
from facts import categories
from facts.models.content import Content
from facts.models.facts import Fact
from facts.reasons import Reason


class ProposalStatus(models.TextChoices):
    PENDING = "pending", _("Waiting")
    APPROVED = "approved", _("Approved")
    REJECTED = "rejected", _("Rejected")
    LAPSED = "lapsed", _("Lapsed")
    SUPERSEDED = "superseded", _("Superseded")


class Proposal(Content):
    """A held write. Once it is settled it keeps its outcome, and none of its text."""

    LIFE = timedelta(days=14)

    status = models.CharField(max_length=10, choices=ProposalStatus, default=ProposalStatus.PENDING)
    version = models.PositiveIntegerField(
        default=1, help_text="Raised when what an approval would do changes."
    )
    reasons = models.JSONField(default=list)
    fact = models.ForeignKey(
        Fact, models.CASCADE, null=True, help_text="The fact that it changes, or that it became."
    )
    retires = models.BooleanField(default=False, help_text="It asks for the fact's retirement.")
    coexists_with = models.JSONField(default=list)
    expires_at = models.DateTimeField(null=True, help_text="The expiry that its writer asked for.")
    past = models.JSONField(null=True, help_text="An imported fact's versions and keeping.")
    lapses_at = models.DateTimeField()
    decider = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="decisions")
    settled_at = models.DateTimeField(null=True)

    class Meta:
        default_related_name = "proposals"
        indexes = [
            models.Index(
                fields=["lapses_at"], condition=models.Q(status="pending"), name="proposal_lapsing"
            )
        ]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(status="pending") | models.Q(text="", quote="", topic=""),
                name="settled_proposal_has_no_text",
            )
        ]

    @staticmethod
    def waiting(now: datetime | None = None) -> models.Q:
        return models.Q(status=ProposalStatus.PENDING, lapses_at__gt=now or timezone.now())

    @property
    def current_status(self) -> ProposalStatus:
        lapsed = self.status == ProposalStatus.PENDING and self.lapses_at <= timezone.now()
        return ProposalStatus.LAPSED if lapsed else ProposalStatus(self.status)

    @property
    def held_for(self) -> list[Reason]:
        return [Reason(*fields) for fields in self.reasons]

    @property
    def consent_categories(self) -> list[str]:
        """The sensitive categories that its person must be asked about by name."""
        return categories.needing_consent(reason.code for reason in self.held_for)

    @property
    def consent_subject(self) -> str:
        return categories.in_words(self.consent_categories)

    @property
    def is_waiting(self) -> bool:
        return self.current_status == ProposalStatus.PENDING

    def require_waiting(self) -> None:
        if not self.is_waiting:
            message = gettext("This has already been settled: %(status)s.")
            raise Conflict(message % {"status": self.current_status.label.lower()})

    def require_unchanged(self, version: int) -> None:
        self.require_waiting()
        self.require_version(version)

    def change_since(self, seen: int) -> str:
        return gettext("A fact that it touches is different now.")
