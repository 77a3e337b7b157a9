import shutil
from argparse import ArgumentParser
from datetime import date
from pathlib import Path
from typing import Any
from uuid import UUID

from django.core.management import BaseCommand, CommandError

from accounts.access import members, scopes
from accounts.actor import Actor
from accounts.errors import Conflict, Problem
from audit import recovery
from memoryadmin.management.data import require_database, require_migrated, tenant_named
from oversight.access import history, subjects
from oversight.actions import exports
from oversight.models import ExportFormat


class Command(BaseCommand):
    help = "Write a tenant's history to a ZIP with a signed manifest."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="tenant")
        parser.add_argument("file", type=Path, help="the ZIP to write")
        parser.add_argument("--format", choices=ExportFormat.values, default=ExportFormat.CSV.value)
        parser.add_argument("--person", help="the tenant's id for them, even if since erased")
        parser.add_argument("--agent", metavar="NAME")
        parser.add_argument("--scope", metavar="NAME")
        parser.add_argument("--fact", type=UUID, metavar="ID")
        parser.add_argument(
            "--action", default="", help="a code such as fact.erased, or a family such as fact"
        )
        parser.add_argument("--since", type=date.fromisoformat, metavar="DATE", help="in UTC")
        parser.add_argument("--until", type=date.fromisoformat, metavar="DATE", help="inclusive")
        parser.add_argument(
            "--reason", help="adds the text of facts; each person concerned can read the reason"
        )

    def handle(self, *, slug: str, file: Path, reason: str | None, **options: Any) -> None:
        require_database()
        require_migrated()
        actor = Actor.operator(tenant_named(slug))
        recovery.catch_up(actor.tenant.chain)
        try:
            filters = _filters(actor, options)
            file.touch(mode=0o600, exist_ok=False)
            try:
                total = _export(actor, filters, ExportFormat(options["format"]), reason, file)
            except BaseException:
                file.unlink()
                raise
        except Problem as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"Could not write {file}: {error.strerror}.") from None
        self.stdout.write(f"Wrote {total:,} events to {file}. An erasure cannot reach this copy.")


def _filters(actor: Actor, options: dict[str, Any]) -> history.Filters:
    person, agent, scope = options["person"], options["agent"], options["scope"]
    if options["action"] and options["action"] not in history.ACTIONS:
        raise CommandError(f"--action must be one of: {', '.join(sorted(history.ACTIONS))}.")
    return history.Filters(
        person=None if person is None else subjects.subject_named(actor, person).id,
        agent=None if agent is None else members.agent_named(actor, agent).pk,
        scope=None if scope is None else scopes.administered_named(actor, scope).pk,
        fact=options["fact"],
        action=options["action"],
    ).between(options["since"], options["until"])


def _export(
    actor: Actor, filters: history.Filters, format: ExportFormat, reason: str | None, file: Path
) -> int:
    export = exports.export_now(actor, filters, format, reason)
    if not export.is_ready:
        raise Conflict(f"The export did not finish: {export.current_status.label.lower()}.")
    _, made = exports.download(actor, export.pk)
    with made, file.open("wb") as copy:
        shutil.copyfileobj(made, copy)
    exports.remove(actor, export.pk)
    return export.done
