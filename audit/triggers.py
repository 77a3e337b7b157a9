"""Triggers with which the database itself refuses to change an event."""

from django.db import DEFAULT_DB_ALIAS, connections

_INSTALL = {
    "sqlite": [
        f"CREATE TRIGGER IF NOT EXISTS audit_event_no_{verb} BEFORE {verb} ON audit_event "
        "BEGIN SELECT RAISE(ABORT, 'audit events are append-only'); END"
        for verb in ("update", "delete")
    ],
    "postgresql": [
        "CREATE OR REPLACE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "RAISE EXCEPTION 'audit events are append-only' USING ERRCODE = 'restrict_violation'; "
        "END $$",
        "CREATE OR REPLACE TRIGGER audit_event_append_only BEFORE UPDATE OR DELETE OR TRUNCATE "
        "ON audit_event FOR EACH STATEMENT EXECUTE FUNCTION audit_refuse()",
    ],
}
_LIFT = {
    "sqlite": [f"DROP TRIGGER IF EXISTS audit_event_no_{verb}" for verb in ("update", "delete")],
    "postgresql": ["DROP TRIGGER IF EXISTS audit_event_append_only ON audit_event"],
}


def install(using: str = DEFAULT_DB_ALIAS, **signal: object) -> None:
    _run(using, _INSTALL)


def lift(using: str = DEFAULT_DB_ALIAS) -> None:
    _run(using, _LIFT)


def _run(using: str, statements: dict[str, list[str]]) -> None:
    connection = connections[using]
    if "audit_event" not in connection.introspection.table_names():
        return
    with connection.cursor() as cursor:
        for statement in statements[connection.vendor]:
            cursor.execute(statement)
