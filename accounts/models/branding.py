from django.db import models

from accounts.models.tenants import TenantOwned


class Branding(TenantOwned):
    """How a tenant's portal looks. It is not on the tenant's row, which every request reads."""

    accent = models.CharField(max_length=7, blank=True, help_text="Such as #0e6353.")
    logo = models.BinaryField(default=b"", help_text="A PNG image.")
    logo_digest = models.CharField(max_length=64, blank=True, db_index=True)

    class Meta:
        default_related_name = "brandings"
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_branding_per_tenant")]
