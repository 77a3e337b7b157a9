"""Adding to a person's memory and changing it, in ways that can be undone."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from accounts.actor import Actor
from accounts.errors import Invalid
from audit.vocabulary import Via
from facts.access import own
from facts.actions import bulk, lifetime
from memoryadmin.pages import editing, fact_forms, shown
from memoryadmin.pages.doors import back, door
from memoryadmin.pages.forms import posted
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
    form = forms.AddFactForm(actor, posted(request), is_procedure=is_procedure)
    if form.is_valid() and editing.add(request, actor, form, form.draft()):
        return redirect("portal:home")
    return show(request, actor, "add", form=form)


@door(Via.PORTAL, "GET", "POST")
def correct(request: HttpRequest, actor: Actor, fact_id: UUID) -> HttpResponseBase:
    fact = own.kept_fact(actor, fact_id)
    form = fact_forms.RewordingForm(posted(request), fact)
    if editing.correct(request, actor, form, fact):
        return redirect("portal:home")
    return show(request, actor, "correct", form=form, fact=fact)


@door(Via.PORTAL, "POST")
def restore(request: HttpRequest, actor: Actor, fact_id: UUID, version: int) -> HttpResponseBase:
    editing.restore(request, actor, own.kept_fact(actor, fact_id), version)
    return back(request, "portal:home")


@door(Via.PORTAL, "POST")
def adjust(request: HttpRequest, actor: Actor, fact_id: UUID) -> HttpResponseBase:
    fact = own.kept_fact(actor, fact_id)
    if (change := request.POST.get("change", "")) not in ADJUSTMENTS:
        raise Invalid("change", _("Choose what to change."))
    settings, done = ADJUSTMENTS[change]
    lifetime.adjust(actor, fact.pk, **settings, version=shown.version(request))
    messages.success(request, done)
    return back(request, "portal:home")


@door(Via.PORTAL, "GET", "POST")
def expiry(request: HttpRequest, actor: Actor, fact_id: UUID) -> HttpResponseBase:
    fact = own.kept_fact(actor, fact_id)
    form = fact_forms.ExpiryForm(posted(request), fact, actor.tenant.policy)
    del form.fields["pinned"]  # The fact's menu has it.
    if editing.keep(request, actor, form, fact):
        return redirect("portal:fact", fact.pk)
    return show(request, actor, "expiry", form=form, fact=fact)


@door(Via.PORTAL, "POST")
def pin(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    count = len(bulk.pin_facts(actor, _seen(request, actor)))
    done = ngettext("%(count)d fact is pinned.", "%(count)d facts are pinned.", count)
    messages.success(request, done % {"count": count})
    return back(request, "portal:home")


@door(Via.PORTAL, "POST")
def stop(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    editing.stop(request, actor, _seen(request, actor))
    return back(request, "portal:home")


@door(Via.PORTAL, "POST")
def bring_back(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    editing.bring_back(request, actor, _seen(request, actor))
    return back(request, "portal:home")


def selected(request: HttpRequest, actor: Actor) -> list[UUID]:
    """The ids of the facts that a form names. Raises `Stale` if one changed after it was shown."""
    seen = _seen(request, actor)
    for fact in own.kept(actor).filter(pk__in=seen):
        fact.require_version(seen[fact.pk])
    return list(seen)


def _seen(request: HttpRequest, actor: Actor) -> shown.Seen:
    seen = editing.selection(request)
    if own.kept(actor).filter(pk__in=seen).count() < len(seen):
        raise Invalid("fact", _("Something that you selected is no longer kept."))
    return seen
