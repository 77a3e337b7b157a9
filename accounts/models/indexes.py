"""An index on a tenant's rows by age, which a query uses only when it asks to.

SQLite's planner assumes that a tenant has few rows, so it would prefer an index that starts with
the tenant to more selective ones. This one starts with an expression that only `by_age` uses.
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
