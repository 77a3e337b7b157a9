"""An index on a tenant's rows by age, which a query uses only when it asks to.

SQLite takes any tenant to have a handful of rows, so a plain index that began with the tenant
would draw every query away from the selective ones. This one begins with an expression.
"""

from typing import Any, TypeVar

from django.db.models import Index, QuerySet
from django.db.models.functions import Coalesce

from accounts.models.tenants import Tenant, TenantOwned

Row = TypeVar("Row", bound=TenantOwned)

_TENANT = Coalesce("tenant", "tenant")


def age_index(name: str, column: str = "created_at") -> Index:
    return Index(_TENANT, column, name=name)


def by_age(model: type[Row], tenant: Tenant) -> QuerySet[Row]:
    """The tenant's rows, for a query that narrows them by age or not at all."""
    rows: QuerySet[Any] = model.across_tenants.alias(owner=_TENANT)
    return rows.filter(owner=tenant.pk)
