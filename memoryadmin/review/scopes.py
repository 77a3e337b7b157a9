"""Browsing the scopes that a person reviews or manages."""

from collections.abc import Iterable
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponseBase

from accounts.actor import Actor
from audit.vocabulary import Via
from facts.access import curation
from facts.access.curation import Tab
from facts.models import Fact
from facts.review import queue, reviewers
from memoryadmin.pages.doors import door
from memoryadmin.pages.paging import PAGE_SIZE, paged
from memoryadmin.review.forms import SearchForm
from memoryadmin.review.rendering import show


@door(Via.REVIEW)
def index(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return show(request, actor, "scopes", page=paged(request, curation.reviewed_scopes(actor)))


@door(Via.REVIEW)
def browse(request: HttpRequest, actor: Actor, scope_id: UUID) -> HttpResponseBase:
    scope = curation.reviewed_scope(actor, scope_id)
    if (tab := request.GET.get("show", Tab.FACTS)) not in Tab.values:
        raise Http404
    search = SearchForm(request.GET)
    found: Iterable[Fact] = []
    if search.is_valid():
        found = curation.facts_in(actor, scope, Tab(tab), search.cleaned_data["q"])
    return show(
        request,
        actor,
        "scope",
        scope=scope,
        audience=reviewers.audiences(actor, [scope.pk])[scope.pk],
        tabs=list(Tab),
        tab=tab,
        search=search,
        page=paged(request, found),
        awaiting_others=queue.awaiting_others(actor).filter(scope=scope),
    )


@door(Via.REVIEW)
def recheck(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return show(
        request,
        actor,
        "recheck",
        page=paged(request, curation.to_recheck(actor)),
        retired=curation.retired_by_policy(actor)[:PAGE_SIZE],
    )
