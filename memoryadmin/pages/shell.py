"""The context processor for every page's header: who is signed in, and where they can go."""

from dataclasses import dataclass

from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext_lazy as _

from accounts.access import identity
from accounts.actor import Actor
from accounts.errors import NotFound, Unauthenticated
from accounts.models import User
from audit.vocabulary import Via
from facts.review import queue
from memoryadmin.pages import languages
from memoryadmin.pages.branding import Brand, brand_of
from memoryadmin.pages.doors import actor_at, is_open
from memoryadmin.pages.tenant_prefix import address_in

DOORS = {
    Via.CONSOLE: _("Console"),
    Via.COMPLIANCE: _("Compliance"),
    Via.REVIEW: _("Review"),
    Via.PORTAL: _("My memory"),
}


@dataclass(frozen=True)
class Door:
    label: str
    url: str
    current: bool
    count: int


@dataclass(frozen=True)
class TenantChoice:
    url: str
    name: str
    current: bool


@dataclass(frozen=True)
class Shell:
    tenant_name: str
    app_url: str
    person_name: str
    doors: list[Door]
    tenants: list[TenantChoice]
    account_url: str


def context(request: HttpRequest) -> dict[str, object]:
    return {
        "shell": SimpleLazyObject(lambda: _shell(request)),
        "brand": SimpleLazyObject(lambda: _brand(request)),
    }


def open_doors(actor: Actor, path: str = "") -> list[Door]:
    doors = []
    for via, label in DOORS.items():
        if is_open(actor, via):
            url = reverse(f"{via}:home")
            count = queue.waiting(actor).count() if via == Via.REVIEW else 0
            doors.append(Door(str(label), url, path.startswith(url), count))
    return doors


def _actor(request: HttpRequest) -> Actor | None:
    if not hasattr(request, "user"):  # An error from before the session was read.
        return None
    try:
        return getattr(request, "actor", None) or actor_at(request, Via.PORTAL)
    except (Unauthenticated, NotFound):
        return None


def _brand(request: HttpRequest) -> Brand | None:
    actor = _actor(request) if languages.is_portal(request) else None
    return brand_of(actor.tenant) if actor else None


def _shell(request: HttpRequest) -> Shell | None:
    if not (actor := _actor(request)):
        return None
    login = request.user if isinstance(request.user, User) else None
    tenants = [person.tenant for person in identity.people_of(login)] if login else []
    return Shell(
        tenant_name=actor.tenant.name,
        app_url=actor.tenant.app_url,
        person_name=actor.require_person().name or str(login or actor.person),
        doors=open_doors(actor, request.path),
        tenants=[
            TenantChoice(address_in(t), t.name, t == actor.tenant) for t in tenants if tenants[1:]
        ],
        account_url=reverse("mfa_index") if login else "",
    )
