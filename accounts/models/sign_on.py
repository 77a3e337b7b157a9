from django.db import models

from accounts.models.members import User
from accounts.models.tenants import TenantOwned


class Provider(TenantOwned):
    """A tenant's OpenID provider. A new issuer or user claim makes a new row."""

    issuer = models.CharField(max_length=500)
    client_id = models.CharField(max_length=255)
    encrypted_secret = models.TextField(blank=True)
    user_claim = models.CharField(max_length=100, default="sub")
    audience = models.CharField(max_length=255, blank=True, help_text="Blank: no token exchange.")
    admits_new_people = models.BooleanField(default=False)

    class Meta:
        default_related_name = "providers"
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_provider")]


class ProviderLogin(TenantOwned):
    """Ties a provider's subject to a staff login, which has no password and serves one tenant."""

    login = models.OneToOneField(User, models.CASCADE, related_name="provider_login")
    subject_key = models.CharField(max_length=64, unique=True, help_text="A keyed hash.")

    class Meta:
        default_related_name = "provider_logins"
