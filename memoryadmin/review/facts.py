"""One shared fact or procedure: its history, and what its managers can do to it."""

from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from accounts.actor import Actor
from accounts.models import ScopeKind
from audit.vocabulary import Via
from facts.access import curation
from facts.drafts import Draft
from facts.models import FactType
from facts.review import queue, reviewers
from memoryadmin.pages import editing, fact_forms
from memoryadmin.pages.doors import back, door
from memoryadmin.pages.forms import posted
from memoryadmin.pages.shown import Seen
from memoryadmin.review import forms, history
from memoryadmin.review.rendering import show


@door(Via.REVIEW)
def detail(request: HttpRequest, actor: Actor, fact_id: UUID) -> HttpResponseBase:
    fact = curation.fact(actor, fact_id)
    return show(
        request,
        actor,
        "fact",
        fact=fact,
        scope=curation.reviewed_scope(actor, fact.scope_id),
        audience=reviewers.audiences(actor, [fact.scope_id])[fact.scope_id],
        entries=history.entries(fact, list(curation.history(actor, fact_id))),
        has_proposal=queue.waiting(actor).filter(fact=fact).exists(),
    )


@door(Via.REVIEW, "GET", "POST")
def add(
    request: HttpRequest, actor: Actor, scope_id: UUID, steps: bool = False
) -> HttpResponseBase:
    scope = curation.managed_scope(actor, scope_id)
    form = forms.AddFactForm(actor, posted(request), is_procedure=steps)
    if form.is_valid():
        plain = FactType.PROJECT if scope.kind == ScopeKind.PROJECT else FactType.PROFILE
        kind = FactType.PROCEDURE if steps else plain
        draft = Draft(scope=scope.name, type=kind, **form.cleaned_data)
        if outcome := editing.add(request, actor, form, draft):
            if outcome.fact:
                return redirect("review:fact", outcome.fact.pk)
            return redirect("review:scope", scope.pk)
    return show(request, actor, "add", form=form, scope=scope, has_steps=steps)


@door(Via.REVIEW, "GET", "POST")
def correct(request: HttpRequest, actor: Actor, fact_id: UUID) -> HttpResponseBase:
    fact = curation.managed_fact(actor, fact_id)
    form = fact_forms.RewordingForm(posted(request), fact)
    if editing.correct(request, actor, form, fact):
        return redirect("review:fact", fact.pk)
    return show(request, actor, "correct", form=form, fact=fact)


@door(Via.REVIEW, "GET", "POST")
def keep(request: HttpRequest, actor: Actor, fact_id: UUID) -> HttpResponseBase:
    fact, policy = curation.managed_fact(actor, fact_id), actor.tenant.policy
    form = fact_forms.ExpiryForm(posted(request), fact, policy)
    if editing.keep(request, actor, form, fact):
        return redirect("review:fact", fact.pk)
    return show(request, actor, "keep", form=form, fact=fact, most=policy.max_days)


@door(Via.REVIEW, "POST")
def confirm(request: HttpRequest, actor: Actor, fact_id: UUID) -> HttpResponseBase:
    editing.confirm(request, actor, curation.managed_fact(actor, fact_id))
    return back(request, "review:recheck")


@door(Via.REVIEW, "POST")
def restore(request: HttpRequest, actor: Actor, fact_id: UUID, version: int) -> HttpResponseBase:
    editing.restore(request, actor, curation.managed_fact(actor, fact_id), version)
    return back(request, "review:scopes")


@door(Via.REVIEW, "POST")
def retire(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    editing.stop(request, actor, _seen(request, actor))
    return back(request, "review:scopes")


@door(Via.REVIEW, "POST")
def bring_back(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    editing.bring_back(request, actor, _seen(request, actor))
    return back(request, "review:scopes")


def _seen(request: HttpRequest, actor: Actor) -> Seen:
    seen = editing.selection(request)
    return {curation.managed_fact(actor, pk).pk: version for pk, version in seen.items()}
