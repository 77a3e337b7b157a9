import hmac
import json
import secrets
import uuid
from typing import ClassVar, Self

from django.db import models
from django.utils import timezone

from accounts import encryption
from accounts.policy import Policy
from audit.models import Chain


def random_key() -> str:
    return secrets.token_hex(16)


def encrypted_random_key() -> str:
    return encryption.encrypt(random_key())


class _Unerased(models.Manager["Tenant"]):
    def get_queryset(self) -> models.QuerySet["Tenant"]:
        return super().get_queryset().filter(erased_at=None)


class Tenant(models.Model):
    chain = models.OneToOneField(Chain, models.PROTECT, primary_key=True, db_column="id")
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    app_url = models.URLField(blank=True)
    policy_settings = models.JSONField(default=dict, blank=True)
    rescan_due_at = models.DateTimeField(null=True, blank=True, db_index=True)
    rescan_skips_model = models.BooleanField(default=False, editable=False)
    pepper = models.TextField(default=encrypted_random_key, editable=False)
    created_at = models.DateTimeField(default=timezone.now)
    erased_at = models.DateTimeField(
        null=True, editable=False, help_text="A later step deletes the row."
    )

    objects: ClassVar[models.Manager["Tenant"]] = _Unerased()
    including_erased: ClassVar[models.Manager["Tenant"]] = models.Manager()

    def __str__(self) -> str:
        return self.name

    @property
    def policy(self) -> Policy:
        return Policy(**self.policy_settings)

    def keyed_hash(self, *parts: object) -> str:
        """An HMAC under the tenant's encrypted key, to recognise a value without keeping it."""
        message = json.dumps([str(part) for part in parts]).encode()
        return hmac.digest(encryption.decrypt(self.pepper).encode(), message, "sha256").hex()

    def person_key(self, external_id: str) -> str:
        return self.keyed_hash("person", external_id)


class TenantOwned(models.Model):
    """A tenant's row. There is no `objects`: start from `tenant.facts`, or say `across_tenants`."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    # Alone, this index would tempt SQLite away from the selective ones.
    tenant = models.ForeignKey(Tenant, models.CASCADE, db_index=False)
    created_at = models.DateTimeField(default=timezone.now)

    across_tenants: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True
