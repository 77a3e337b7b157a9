"""Filling a store: one person through the gate, and the rest as copies made by SQL.

Run with the store's own settings: python -m benchmarks.speed.filling PEOPLE
"""

import json
import sys
from importlib import import_module
from uuid import uuid4

import django

from benchmarks.speed.sample import FACTS_EACH, TEXTS

import_module("memoryadmin")
django.setup()

from django.db import connection, transaction  # noqa: E402

from accounts.actions import agents, people, tenants  # noqa: E402
from accounts.actor import Actor  # noqa: E402
from accounts.models import Person, Scope, User  # noqa: E402
from audit.vocabulary import Via  # noqa: E402
from facts.actions.remember import remember  # noqa: E402
from facts.drafts import Draft  # noqa: E402
from facts.models import Fact, FactIndex  # noqa: E402
from memoryadmin import startup  # noqa: E402


def fill(count: int, slug: str = "benchmark") -> str:
    """People `p0`, `p1` and so on, each with a full scope. Returns the app key."""
    startup.prepare_database()
    new = tenants.create_tenant(slug)
    operator = Actor.operator(new.tenant)
    agent, _ = agents.put_agent(operator, "helper", memory=True)
    first = Actor(new.tenant, Via.PORTAL, people.mention(operator, "p0"))
    texts = iter(TEXTS)
    while new.tenant.facts.count() < FACTS_EACH:
        remember(first, Draft(next(texts), agent=agent))
    with transaction.atomic():
        users = User.objects.bulk_create(User(id=uuid4()) for _ in range(1, count))
        copies = Person.across_tenants.bulk_create(
            Person(
                user=user,
                tenant=new.tenant,
                external_id=f"p{n}",
                key=new.tenant.person_key(f"p{n}"),
            )
            for n, user in enumerate(users, 1)
        )
        model = new.tenant.scopes.get()
        Scope.across_tenants.bulk_create(
            Scope(tenant=new.tenant, kind=model.kind, name=model.name, person=person, agent=agent)
            for person in copies
        )
        _copy_facts(model)
    return new.app_key


def _copy_facts(model: Scope) -> None:
    is_sqlite = connection.vendor == "sqlite"
    new_id = "lower(hex(randomblob(16)))" if is_sqlite else "gen_random_uuid()"
    own = {"id": new_id, "scope_id": "s.id", "author_id": "s.person_id"}
    columns = [field.column for field in Fact._meta.concrete_fields]
    indexed = [field.column for field in FactIndex._meta.concrete_fields]
    key, tenant = model.pk.hex, model.tenant_id.hex
    copies = f"c.tenant_id = '{tenant}' AND c.scope_id <> '{key}'"
    statements = [
        f"INSERT INTO facts_fact ({_listed(columns)}) SELECT {_listed(columns, 'f', own)} "
        f"FROM accounts_scope s CROSS JOIN facts_fact f "
        f"WHERE f.scope_id = '{key}' AND s.tenant_id = '{tenant}' AND s.id <> '{key}'",
        f"INSERT INTO facts_factindex ({_listed(indexed)}) "
        f"SELECT {_listed(indexed, 'i', {'fact_id': 'c.id'})} "
        "FROM facts_fact c CROSS JOIN (SELECT f.text, x.* FROM facts_fact f "
        "JOIN facts_factindex x ON x.fact_id = f.id "
        f"WHERE f.scope_id = '{key}' LIMIT {FACTS_EACH}) i "
        f"WHERE i.text = c.text AND {copies}",
        f"INSERT INTO facts_historicalfact ({_listed(columns)}, history_date, history_type) "
        f"SELECT {_listed(columns, 'c')}, c.created_at, '+' FROM facts_fact c WHERE {copies}",
    ]
    # SQLite gathers no statistics by itself; PostgreSQL's autovacuum soon would.
    statements = (
        ["PRAGMA cache_size=-2000000", *statements] if is_sqlite else [*statements, "ANALYZE"]
    )
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def _listed(columns: list[str], table: str = "", instead: dict[str, str] | None = None) -> str:
    prefix = f"{table}." if table else ""
    return ", ".join((instead or {}).get(name, f'{prefix}"{name}"') for name in columns)


if __name__ == "__main__":
    print(json.dumps(fill(int(sys.argv[1]))))
