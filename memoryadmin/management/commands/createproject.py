import json
from argparse import ArgumentParser
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db.models import QuerySet

from accounts.access.connections import connections
from accounts.actions import agents, credentials, people, scopes
from accounts.actor import Actor
from accounts.errors import Problem
from accounts.models import Agent, Credential, Person, Role, Scope, ScopeKind, Tenant
from audit import chain
from audit.vocabulary import Via
from facts.reader import reader
from imports import choosing
from imports.choosing import Destination, Line
from memoryadmin import startup
from memoryadmin.addresses import invitation_url, public_url
from oversight.models.imports import RowResult

CONNECTION_NAME = "Coding agents"  # As the person sees it under Connected apps.


@dataclass(frozen=True)
class Welcome:
    key: str
    invite_url: str | None  # None for someone who has a login.


class Command(BaseCommand):
    help = "Create a project scope for a team's coding agents, with its rules and a key for each."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help="the tenant's slug")
        parser.add_argument("name", help="the scope's name, such as repo:orchard")
        for role, does in (("manager", "also reviews and edits"), ("member", "reads and adds to")):
            parser.add_argument(
                f"--{role}",
                action="append",
                default=[],
                metavar="USER",
                help=f"someone who {does} the project's facts; it can be given several times",
            )
        parser.add_argument("--rules", type=Path, help="an AGENTS.md, added as the first manager")
        parser.add_argument(
            "--keep-conflicts",
            action="store_true",
            help="also add the rules that may contradict one in the scope",
        )
        parser.add_argument("--agent", default="coding", help="created with memory on, if missing")
        parser.add_argument("--new-keys", action="store_true", help="replace these people's keys")
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(self, *, name: str, manager: list[str], member: list[str], **options: Any) -> None:
        roles = dict.fromkeys(member, Role.WRITER) | dict.fromkeys(manager, Role.MANAGER)
        if not roles or (options["rules"] and not manager):
            raise CommandError(
                "Name someone with --manager, or with --member if there are no rules."
            )
        if not all(0 < len(user.strip()) == len(user) <= 255 for user in roles):
            raise CommandError("A user's id has 1 to 255 characters, with no space around them.")
        startup.prepare_database()
        try:
            rules = options["rules"].read_bytes() if options["rules"] else None
            operator = Actor.operator(Tenant.objects.get(slug=options["tenant"]))
            scope, agent, team = _put_project(operator, name, options["agent"], roles)
            lines = []
            if rules is not None:
                lines = _add_rules(scope, team[manager[0]], rules, options["keep_conflicts"])
            with chain.writing(operator):  # Last, so that a run that fails leaves no key.
                welcomes = {
                    user: _welcome(operator, person, agent)
                    for user, person in team.items()
                    if options["new_keys"] or not _keys(person, agent)
                }
        except Tenant.DoesNotExist:
            raise CommandError(f"There is no tenant “{options['tenant']}”.") from None
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}.") from None
        except Problem as error:
            raise CommandError(error) from None
        (self._as_json if options["as_json"] else self._as_text)(scope, lines, welcomes)

    def _as_json(self, scope: Scope, lines: list[Line], welcomes: dict[str, Welcome]) -> None:
        rules = [
            {
                "text": line.fields.get("text"),
                "outcome": line.outcome.result,
                "why": line.why,
                "conflicts": [fact.text for fact in line.conflicts],
            }
            for line in lines
        ]
        team = {user: asdict(welcome) for user, welcome in welcomes.items()}
        self.stdout.write(json.dumps({"scope": scope.name, "rules": rules, "people": team}))

    def _as_text(self, scope: Scope, lines: list[Line], welcomes: dict[str, Welcome]) -> None:
        results = [line.outcome.result for line in lines]
        stored, known = results.count(RowResult.STORED), results.count(RowResult.UNCHANGED)
        self.stdout.write(f"{scope.name} is ready. Rules added: {stored}. Known already: {known}.")
        for line in lines:
            if line.outcome.result not in (RowResult.STORED, RowResult.UNCHANGED):
                self.stdout.write(f"  Not added: {line.fields.get('text')!r}\n    {line.why}")
            elif line.conflicts:
                self.stdout.write(f"  Added: {line.fields.get('text')!r}")
            for fact in line.conflicts:
                self.stdout.write(f"    It may contradict: {fact.text!r}")
        contested = {line.outcome.result for line in lines if line.conflicts}
        if RowResult.STORED in contested:
            self.stdout.write("Both are in use. Settle each pair in Review, under “Still true?”.")
        elif RowResult.SKIPPED in contested:
            self.stdout.write("To add those that may contradict, run this with --keep-conflicts.")
        setup = f"memoryadmin-hook setup {public_url('')} --scope {scope.name}"
        self.stdout.write(f"\nEach developer runs this in their clone:\n  {setup}")
        for user, welcome in welcomes.items():
            self.stdout.write(f"\nFor {user} alone, shown once:\n  Key:         {welcome.key}")
            if welcome.invite_url:
                self.stdout.write(f"  Invitation:  {welcome.invite_url}")


def _put_project(
    operator: Actor, name: str, agent_name: str, roles: dict[str, Role]
) -> tuple[Scope, Agent, dict[str, Person]]:
    """Members who are not named keep their roles."""
    with chain.writing(operator):
        scope = scopes.put_scope(operator, name, ScopeKind.PROJECT)[0]
        agent = operator.tenant.agents.filter(name=agent_name).first()
        agent = agent or agents.add_agent(operator, agent_name, memory=True)
        scopes.set_role(operator, scope, agent, Role.WRITER)
        scopes.change_members(operator, name, roles, ())
        return scope, agent, {user: people.mention(operator, user) for user in sorted(roles)}


def _add_rules(scope: Scope, manager: Person, rules: bytes, keep_conflicts: bool) -> list[Line]:
    reader().require()
    actor = Actor(scope.tenant, Via.IMPORT, manager)
    return choosing.keep_suggested(actor, Destination(scope), rules, tick_conflicts=keep_conflicts)


def _keys(person: Person, agent: Agent) -> QuerySet[Credential]:
    return connections(Actor(person.tenant, Via.PORTAL, person)).filter(
        agent=agent, name=CONNECTION_NAME
    )


def _welcome(operator: Actor, person: Person, agent: Agent) -> Welcome:
    for earlier in _keys(person, agent):
        credentials.revoke(operator, earlier.pk)
    life = credentials.DESKTOP_TOKEN_LIFE
    key = credentials.issue_token(operator, person, agent, life=life, name=CONNECTION_NAME).secret
    if person.login_id:
        return Welcome(key, None)
    return Welcome(key, invitation_url(credentials.invite(operator, person).secret))
