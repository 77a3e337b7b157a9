import hashlib
import secrets

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models.members import Agent, Person
from accounts.models.tenants import TenantOwned
from accounts.modes import Mode


class CredentialKind(models.TextChoices):
    APP = "app", _("App key")
    AGENT = "agent", _("Agent key")
    USER = "user", _("User token")
    COMPLIANCE = "compliance", _("Compliance key")
    LINK = "link", _("Portal link")
    SESSION = "session", _("Portal session")
    INVITATION = "invite", _("Invitation")


class Credential(TenantOwned):
    kind = models.CharField(max_length=10, choices=CredentialKind)
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=4, help_text="The secret's last characters.")
    name = models.CharField(max_length=100, blank=True)
    person = models.ForeignKey(Person, models.CASCADE, null=True)
    agent = models.ForeignKey(Agent, models.CASCADE, null=True)
    issuer = models.ForeignKey("self", models.CASCADE, null=True, related_name="issued")
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.NORMAL)
    autonomous = models.BooleanField(default=False)
    projects = models.JSONField(default=list)
    expires_at = models.DateTimeField(null=True, db_index=True)
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        default_related_name = "credentials"
        indexes = [models.Index(fields=["tenant", "kind"])]
        constraints = [
            models.CheckConstraint(
                name="credential_holder",
                condition=models.Q(kind="app", person=None, agent=None)
                | models.Q(kind="agent", person=None, agent__isnull=False)
                | models.Q(kind="user", person__isnull=False, agent__isnull=False)
                | models.Q(
                    kind__in=["link", "session", "invite", "compliance"],
                    person__isnull=False,
                    agent=None,
                ),
            )
        ]

    @staticmethod
    def digest_of(secret: str) -> str:
        # A secret has 256 random bits, so a slow hash would add nothing but time.
        return hashlib.sha256(secret.encode(errors="replace")).hexdigest()

    def new_secret(self) -> str:
        # It begins as an app key does, so that whatever scans for our keys finds it too.
        prefix = "app_compliance" if self.kind == CredentialKind.COMPLIANCE else self.kind
        secret = f"ma_{prefix}_{secrets.token_urlsafe(32)}"
        self.digest, self.hint = self.digest_of(secret), secret[-4:]
        return secret

    @property
    def is_live(self) -> bool:
        expired = self.expires_at is not None and self.expires_at <= timezone.now()
        return self.revoked_at is None and not expired


class Attempt(TenantOwned):
    """An Idempotency-Key that has been used: keyed hashes and the result's ids, never a body."""

    key = models.CharField(max_length=64, unique=True)
    request = models.CharField(max_length=64)
    result = models.JSONField()

    class Meta:
        default_related_name = "attempts"
        indexes = [models.Index(fields=["created_at"])]
