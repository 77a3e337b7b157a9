"""One shared fact or procedure: its history, and what its managers can do to it."""

from dataclasses import replace
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actor import Actor
from accounts.errors import Invalid
from accounts.models import ScopeKind
from audit.vocabulary import Via
from facts.access import curation
from facts.actions import curation as curate
from facts.actions import lifetime
from facts.actions.remember import remember
from facts.drafts import Draft, Outcome, Result
from facts.models import FactType
from facts.review import queue, reviewers
from memoryadmin.pages.doors import back, door, errors_on
from memoryadmin.pages.forms import posted, version_shown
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
    scope = curation.reviewed_scope(actor, scope_id)
    if not scope.is_managed:  # type: ignore[attr-defined]
        raise PermissionDenied
    form = forms.NewForm(posted(request), has_steps=steps)
    if form.is_valid():
        plain = FactType.PROJECT if scope.kind == ScopeKind.PROJECT else FactType.PROFILE
        kind = FactType.PROCEDURE if steps else plain
        with errors_on(form):
            outcome = remember(actor, Draft(scope=scope.name, type=kind, **form.cleaned_data))
            if form.accepts(outcome):
                _report(request, outcome, _("Added. Agents can recall it now."))
                if outcome.fact:
                    return redirect("review:fact", outcome.fact.pk)
                return redirect("review:scope", scope.pk)
    return show(request, actor, "add", form=form, scope=scope, has_steps=steps)


@door(Via.REVIEW, "GET", "POST")
def correct(request: HttpRequest, actor: Actor, fact_id: UUID) -> HttpResponseBase:
    fact = curation.managed_fact(actor, fact_id)
    form = forms.RewordingForm(posted(request), fact, fact.version)
    if form.is_valid():
        with errors_on(form):
            outcome = remember(actor, replace(Draft.changing(fact), **form.cleaned_data))
            if form.accepts(outcome):
                _report(request, outcome, _("Corrected. The earlier words stay in its history."))
                return redirect("review:fact", fact.pk)
        fact = curation.managed_fact(actor, fact_id)
        form.catch_up(fact.version)
    return show(request, actor, "correct", form=form, fact=fact)


@door(Via.REVIEW, "GET", "POST")
def keep(request: HttpRequest, actor: Actor, fact_id: UUID) -> HttpResponseBase:
    fact = curation.managed_fact(actor, fact_id)
    initial = {"expires_at": timezone.localdate(fact.expires_at), "pinned": fact.pinned}
    form = forms.KeepForm(posted(request), initial=initial)
    if form.is_valid():
        with errors_on(form):
            changes = {name: form.cleaned_data[name] for name in form.changed_data}
            lifetime.adjust(actor, fact_id, **changes, version=version_shown(request))
            messages.success(request, _("Saved."))
            return redirect("review:fact", fact.pk)
    return show(request, actor, "keep", form=form, fact=fact, most=actor.tenant.policy.max_days)


@door(Via.REVIEW, "POST")
def confirm(request: HttpRequest, actor: Actor, fact_id: UUID, seen: int) -> HttpResponseBase:
    curate.confirm(actor, fact_id, seen=seen)
    messages.success(request, _("Confirmed as still true."))
    return back(request, "review:recheck")


@door(Via.REVIEW, "POST")
def retire(request: HttpRequest, actor: Actor, fact_id: UUID, seen: int) -> HttpResponseBase:
    fact = curate.retire(actor, fact_id, seen=seen)
    undo = reverse("review:bring-back", args=[fact.pk, fact.version])
    text = _("Retired. No agent will see it again. It can be brought back for 30 days.")
    messages.success(request, text, extra_tags=f"undo:{undo}")
    return back(request, "review:scopes")


@door(Via.REVIEW, "POST")
def bring_back(request: HttpRequest, actor: Actor, fact_id: UUID, seen: int) -> HttpResponseBase:
    version = request.POST.get("version", "")[:9]
    if version and not version.isdecimal():
        raise Invalid("version", _("Choose a version from the history."))
    outcome = curate.bring_back(
        actor, fact_id, seen=seen, version=int(version) if version else None
    )
    _report(request, outcome, _("Brought back. Agents can recall it now."))
    return back(request, "review:scopes")


def _report(request: HttpRequest, outcome: Outcome, done: str) -> None:
    reasons = " ".join(reason.for_person for reason in outcome.reasons)
    match outcome.result:
        case Result.REFUSED:
            messages.error(request, _("Nothing was changed. %(why)s") % {"why": reasons})
        case Result.UNCHANGED:
            messages.info(request, reasons)
        case Result.HELD:
            messages.info(request, _("Sent for review. Another reviewer must approve it first."))
        case _:
            messages.success(request, done)
            if outcome.conflicts:
                text = _("It may contradict another fact, which is now under “Still true?”.")
                messages.warning(request, text)
            if outcome.evicted:
                messages.warning(request, _("The scope was full, so an older fact was retired."))
