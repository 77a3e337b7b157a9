import uuid

from django.db import models
from django.utils import timezone


class OperatorKey(models.Model):
    """It creates tenants. It is no `Credential`, so no tenant's route can take it for one."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=4, help_text="The secret's last characters.")
    name = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)
