from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from accounts.access import members
from accounts.actor import Actor
from audit.vocabulary import Action, Via
from facts.erasure.legal_holds import place_hold, release_hold
from memoryadmin.compliance import forms
from memoryadmin.compliance.rendering import show
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.forms import posted
from memoryadmin.pages.paging import paged
from oversight.access import legal_holds, subjects


@door(Via.COMPLIANCE)
def listing(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    page = paged(request, legal_holds.holds(actor))
    return show(request, actor, "holds", page=page, holds=legal_holds.describe(actor, page))


@door(Via.COMPLIANCE, "GET", "POST")
def new(request: HttpRequest, actor: Actor, person_id: UUID | None = None) -> HttpResponseBase:
    person = person_id and members.one(members.people(actor), pk=person_id)
    form = forms.NewHoldForm(
        actor, posted(request), initial={"user": person and person.external_id}
    )
    if form.is_valid():
        given = form.cleaned_data
        with errors_on(form):
            held = given["scope"] or given["user"].person or given["user"].erasure
            place_hold(actor, held, reason=given["reason"])
            messages.success(request, _("The hold is in force."))
            return redirect("compliance:holds")
    return show(request, actor, "new_hold", form=form)


@door(Via.COMPLIANCE, "GET", "POST")
def new_on_copy(request: HttpRequest, actor: Actor, erasure_id: UUID) -> HttpResponseBase:
    """An erased scope has no name left to choose, so its hold starts from its receipt."""
    kept = subjects.erasures(actor).filter(action=Action.SCOPE_ERASED, held_copy__isnull=False)
    erasure, form = members.one(kept, pk=erasure_id), forms.ReasonForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            place_hold(actor, erasure, reason=form.cleaned_data["reason"])
            messages.success(request, _("The hold is in force."))
            return redirect("compliance:holds")
    return show(request, actor, "new_hold", form=form, on_copy=True)


@door(Via.COMPLIANCE, "GET", "POST")
def release(request: HttpRequest, actor: Actor, hold_id: UUID) -> HttpResponseBase:
    hold = members.one(legal_holds.holds(actor), pk=hold_id)
    if hold.released_at:
        messages.info(request, _("That hold has already been released."))
        return redirect("compliance:holds")
    form = forms.ReasonForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            release_hold(actor, hold.pk, reason=form.cleaned_data["reason"])
            messages.success(request, _("The hold is released."))
            return redirect("compliance:holds")
    [described] = legal_holds.describe(actor, [hold])
    waiting = len(legal_holds.finished_by_releasing(actor, hold))
    return show(request, actor, "release", each=described, form=form, waiting=waiting)
