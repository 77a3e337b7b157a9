"""Making the sample tenants, and the token that the demo's curl command uses."""

import json
import shlex
from contextlib import suppress
from datetime import timedelta
from types import ModuleType

from django.conf import settings
from django.core.management import CommandError
from django.db import transaction
from django.http import HttpRequest
from filelock import FileLock

from accounts.access import identity
from accounts.actions import agents, credentials, people
from accounts.actions.tenants import create_tenant
from accounts.actor import Actor
from accounts.errors import Unauthenticated
from accounts.models import Tenant
from facts.reader import reader
from memoryadmin.addresses import public_url
from memoryadmin.demo import parcels, tutors
from memoryadmin.demo.roles import ROLES
from memoryadmin.demo.stage import Stage, in_the_past

TOKEN_LIFE = timedelta(days=365)
QUERY = "Which seat should I book on my flight?"


def fill() -> None:
    """Make each sample tenant that is missing, whole or not at all."""
    with FileLock(settings.HOME / "samples.lock"):
        for story, roles in ((parcels, list(ROLES)), (tutors, ["admin", "compliance"])):
            if not Tenant.objects.filter(slug=story.SLUG).exists():
                _make(story, roles)


def first_tenant() -> Tenant | None:
    """None once a visitor has erased it, until the next start."""
    return Tenant.objects.filter(slug=parcels.SLUG).first()


def curl_command(tenant: Tenant, request: HttpRequest | None = None) -> str:
    return " \\\n  ".join(
        [
            f"curl {shlex.quote(public_url('/api/v1/recall', request))}",
            f"-H 'Authorization: Bearer {_token(tenant)}'",
            "-H 'Content-Type: application/json'",
            f"-d {shlex.quote(json.dumps({'query': QUERY}))}",
        ]
    )


@transaction.atomic
def _make(story: ModuleType, roles: list[str]) -> None:
    if reader().models is None:
        raise CommandError("The demo's samples pass the gate, which needs the models.")
    with in_the_past() as clock:
        new = create_tenant(story.SLUG, story.NAME)
        app = identity.authenticate(new.app_key)
        people.rename(app, new.tenant.people.get(), "Invited admin")
        for role in roles:
            ROLES[role].cast(new.tenant)
        story.play(Stage(app, clock))


def _token(tenant: Tenant) -> str:
    """The end user's token for one agent. It is kept in a file, so that it outlasts a restart."""
    file = settings.HOME / "sample-token"
    with suppress(FileNotFoundError, Unauthenticated):
        identity.authenticate(secret := file.read_text())
        return secret
    operator = Actor.operator(tenant)
    agent, _ = agents.put_agent(operator, parcels.TRAVEL)
    issued = credentials.issue_token(operator, ROLES["user"].cast(tenant), agent, life=TOKEN_LIFE)
    file.write_text(issued.secret)
    return issued.secret
