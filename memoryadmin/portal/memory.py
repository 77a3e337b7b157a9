"""Reading what is remembered, and why."""

from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from accounts.actor import Actor
from audit.vocabulary import Via
from conversations import access as talk
from conversations.overview import overview
from facts.access import facts, own
from facts.models import Fact, Retirement
from memoryadmin.pages.doors import door
from memoryadmin.pages.paging import paged
from memoryadmin.portal import forms
from memoryadmin.portal.conversations import TURNS_ON_A_PAGE
from memoryadmin.portal.rendering import show

RECENT_RECALLS = 20


@door(Via.PORTAL)
def in_use(request: HttpRequest, actor: Actor) -> HttpResponse:
    return _listing(
        request,
        actor,
        "memory",
        own.kept(actor).filter(Fact.live()),
        retired_by_policy=own.kept(actor).filter(retirement=Retirement.POLICY).count(),
        sensitive=overview(actor).filter(is_sensitive=True).first(),
    )


@door(Via.PORTAL)
def stopped(request: HttpRequest, actor: Actor) -> HttpResponse:
    return _listing(request, actor, "stopped", own.kept(actor).exclude(Fact.live()))


@door(Via.PORTAL)
def shared(request: HttpRequest, actor: Actor) -> HttpResponse:
    filters = forms.SharedFilterForm(actor, request.GET)
    page = paged(request, filters.narrow(own.shared(actor)))
    return show(request, actor, "shared", filters=filters, page=page)


@door(Via.PORTAL)
def why(request: HttpRequest, actor: Actor, fact_id: UUID) -> HttpResponse:
    fact = facts.fact(actor, fact_id)
    changes = own.changes(actor, fact)
    return show(
        request,
        actor,
        "fact",
        fact=fact,
        is_from_staff=changes[0].version.is_from_staff,
        page=paged(request, changes, size=20),
        given=own.recalls_by_agent(actor, fact),
        recent=own.recalls_of(actor, fact)[:RECENT_RECALLS],
        erased_from=(fact.retired_at or fact.expires_at) + Fact.GRACE,
        **_source(actor, fact),
    )


def _source(actor: Actor, fact: Fact) -> dict[str, object]:
    """What is still kept of the conversation that a fact came from, if it was the person's own."""
    source: dict[str, object] = {"sees_source": facts.may_see_source(actor, fact)}
    if fact.conversation_key is None:
        return source
    for conversation in talk.conversations(actor).filter(pk=fact.conversation_key):
        turns, number = talk.turns(actor, conversation), fact.turn or 0
        earlier = turns.filter(number__lt=number).count()
        source["conversation"] = conversation
        source["turn"] = turns.filter(number=number).first()
        source["turn_page"] = earlier // TURNS_ON_A_PAGE + 1
    return source


def _listing(
    request: HttpRequest, actor: Actor, template: str, found: QuerySet[Fact], **context: object
) -> HttpResponse:
    filters = forms.MemoryFilterForm(actor, request.GET)
    return show(
        request,
        actor,
        template,
        filters=filters,
        page=paged(request, filters.narrow(found)),
        live_count=own.kept(actor).filter(Fact.live()).count(),
        stopped_count=own.kept(actor).exclude(Fact.live()).count(),
        **context,
    )
