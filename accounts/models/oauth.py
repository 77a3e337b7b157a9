import secrets

from django.conf import settings
from django.db import models

from accounts.models.credentials import Credential
from accounts.models.tenants import TenantOwned


class OAuthToken(TenantOwned):
    """A secret that stands for a connected app's credential. It has no rights of its own.

    The credential's own secret is never given out, so whatever ends or pauses the credential
    does the same to all its tokens.
    """

    class Kind(models.TextChoices):
        CODE = "code"
        ACCESS = "access"
        REFRESH = "refresh"

    credential = models.ForeignKey(Credential, models.CASCADE)
    application = models.ForeignKey(settings.OAUTH2_PROVIDER_APPLICATION_MODEL, models.PROTECT)
    kind = models.CharField(max_length=10, choices=Kind)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField(db_index=True)
    used_at = models.DateTimeField(null=True, help_text="A code or refresh token is used once.")
    code_challenge = models.CharField(max_length=43, blank=True)
    redirect_uri = models.TextField(blank=True)

    class Meta:
        default_related_name = "oauth_tokens"

    @staticmethod
    def prefix(kind: str) -> str:
        # It begins as a user token does, so that whatever scans for our keys finds it too.
        return f"ma_user_oauth_{kind}_"

    def new_secret(self) -> str:
        secret = self.prefix(self.kind) + secrets.token_urlsafe(32)
        self.digest = Credential.digest_of(secret)
        return secret
