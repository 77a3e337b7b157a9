"""Adding to a person's memory and changing it, in ways that can be undone."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from accounts.actor import Actor
from accounts.errors import Invalid, Stale
from audit.vocabulary import Via
from facts.access import own
from facts.actions import bulk, lifetime
from facts.actions.remember import remember
from facts.drafts import Draft, Outcome, Result
from memoryadmin.pages.doors import back, door, errors_on
from memoryadmin.pages.forms import posted, version_shown
from memoryadmin.portal import forms
from memoryadmin.portal.rendering import show

ADJUSTMENTS: dict[str, tuple[dict[str, Any], Any]] = {
    "pin": (
        {"pinned": True},
        gettext_lazy("Pinned. It will not be dropped to make room, or changed without asking you."),
    ),
    "unpin": ({"pinned": False}, gettext_lazy("Unpinned.")),
    "open": ({"all_agents": True}, gettext_lazy("All your assistants can now use it.")),
    "close": ({"all_agents": False}, gettext_lazy("Only its own assistant can now use it.")),
}


@door(Via.PORTAL, "GET", "POST")
def add(request: HttpRequest, actor: Actor, is_procedure: bool = False) -> HttpResponseBase:
    form = forms.Addition(actor, posted(request), is_procedure=is_procedure)
    if form.is_valid():
        with errors_on(form):
            outcome = remember(actor, form.draft())
            if form.accepts(outcome):
                announce(request, outcome, _("Added. Your assistant can use it from now on."))
                return redirect("portal:home")
    return show(request, actor, "add", form=form)


@door(Via.PORTAL, "GET", "POST")
def correct(request: HttpRequest, actor: Actor, fact_id: UUID) -> HttpResponseBase:
    fact = own.kept_fact(actor, fact_id)
    form = forms.Rewording.of(fact, posted(request))
    if form.is_valid():
        draft = replace(Draft.changing(fact), version=form.cleaned_data["version"], **form.words)
        with errors_on(form):
            try:
                outcome = remember(actor, draft)
            except Stale:
                form.catch_up(fact.version)
                raise Stale(_("This changed meanwhile. Check it, then save again.")) from None
            if form.accepts(outcome):
                undo = reverse("portal:restore", args=[fact.pk, fact.version])
                announce(request, outcome, _("Corrected."), undo=undo)
                return redirect("portal:home")
    return show(request, actor, "correct", form=form, fact=fact)


@door(Via.PORTAL, "POST")
def restore(request: HttpRequest, actor: Actor, fact_id: UUID, version: int) -> HttpResponseBase:
    outcome = lifetime.bring_back(actor, own.kept_fact(actor, fact_id).pk, version=version)
    announce(request, outcome, _("The earlier wording is back."))
    return back(request, "portal:home")


@door(Via.PORTAL, "POST")
def adjust(request: HttpRequest, actor: Actor, fact_id: UUID) -> HttpResponseBase:
    fact = own.kept_fact(actor, fact_id)
    if (change := request.POST.get("change", "")) not in ADJUSTMENTS:
        raise Invalid("change", _("Choose what to change."))
    settings, done = ADJUSTMENTS[change]
    lifetime.adjust(actor, fact.pk, **settings, version=version_shown(request))
    messages.success(request, done)
    return back(request, "portal:home")


@door(Via.PORTAL, "GET", "POST")
def expiry(request: HttpRequest, actor: Actor, fact_id: UUID) -> HttpResponseBase:
    fact = own.kept_fact(actor, fact_id)
    initial = {"expires_at": timezone.localdate(fact.expires_at)}
    form = forms.Expiry(actor, posted(request), initial=initial)
    if form.is_valid():
        with errors_on(form):
            lifetime.adjust(actor, fact.pk, **form.cleaned_data, version=version_shown(request))
            messages.success(request, _("The date is changed."))
            return redirect("portal:fact", fact.pk)
    return show(request, actor, "expiry", form=form, fact=fact)


@door(Via.PORTAL, "POST")
def pin(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    chosen = selected(request, actor)
    bulk.pin_facts(actor, chosen)
    done = ngettext("%(count)d fact is pinned.", "%(count)d facts are pinned.", len(chosen))
    messages.success(request, done % {"count": len(chosen)})
    return back(request, "portal:home")


@door(Via.PORTAL, "POST")
def stop(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    chosen = selected(request, actor)
    bulk.stop_using_facts(actor, chosen)
    done = ngettext(
        "Assistants no longer use that fact.",
        "Assistants no longer use those %(count)d facts.",
        len(chosen),
    )
    undo = reverse("portal:bring-back", query={"fact": chosen})
    messages.success(request, done % {"count": len(chosen)}, extra_tags=f"undo:{undo}")
    return back(request, "portal:home")


@door(Via.PORTAL, "POST")
def bring_back(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    outcomes = [lifetime.bring_back(actor, fact_id) for fact_id in selected(request, actor)]
    refusals = [_refusal(outcome) for outcome in outcomes if outcome.result == Result.REFUSED]
    if count := len(outcomes) - len(refusals):
        done = ngettext("That fact is in use again.", "%(count)d facts are in use again.", count)
        messages.success(request, done % {"count": count})
    for refusal in dict.fromkeys(refusals):
        messages.error(request, refusal)
    return back(request, "portal:home")


def selected(request: HttpRequest, actor: Actor) -> list[UUID]:
    """The facts that were ticked in a form, or else named by an Undo button's address."""
    form = forms.Selection(actor, request.POST if "fact" in request.POST else request.GET)
    if not form.is_valid():
        raise Invalid("fact", str(form.errors["fact"][0]))
    return [fact.pk for fact in form.cleaned_data["fact"]]


def announce(request: HttpRequest, outcome: Outcome, done: str, *, undo: str = "") -> None:
    """Say what came of a write. A message never holds a fact's text: it travels in a cookie."""
    if outcome.result == Result.REFUSED:
        messages.error(request, _refusal(outcome))
    elif outcome.result == Result.UNCHANGED:
        messages.info(request, _("That is already remembered."))
    else:
        messages.success(request, done, extra_tags=undo and f"undo:{undo}")
    if outcome.conflicts:
        messages.warning(request, _("It may contradict another fact. See “Waiting for you”."))
    if outcome.evicted:
        messages.warning(request, _("An older fact made room for it. See “No longer used”."))


def _refusal(outcome: Outcome) -> str:
    reasons = dict.fromkeys(reason.for_person for reason in outcome.reasons)
    return " ".join([_("That cannot be kept."), *reasons])
