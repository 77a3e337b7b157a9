"""Pausing memory, taking a copy of it, and seeing who has looked."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actions import pauses
from accounts.actor import Actor
from accounts.modes import Mode
from audit.vocabulary import Action, Via
from facts.access import consents
from facts.erasure import erasures
from facts.models import Fact, Proposal
from memoryadmin.pages.doors import back, door, errors_on
from memoryadmin.pages.downloads import attachment, json_attachment
from memoryadmin.pages.forms import posted
from memoryadmin.pages.paging import paged
from memoryadmin.portal import forms
from memoryadmin.portal.rendering import show
from oversight.access.bundle import csv_chunks
from oversight.access.staff_reads import staff_reads
from oversight.actions.downloads import download_own_memory


@door(Via.PORTAL, "GET", "POST")
def pause(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = forms.PauseForm(actor, posted(request))
    if form.is_valid():
        with errors_on(form):
            chosen = form.cleaned_data
            person, mode = actor.require_person(), Mode(chosen["mode"])
            pauses.pause(actor, person, mode, agent=chosen["agent"], until=chosen["until"])
            return redirect("portal:home")
    return show(request, actor, "pause", form=form)


@door(Via.PORTAL, "POST")
def resume(request: HttpRequest, actor: Actor, pause_id: UUID) -> HttpResponseBase:
    pauses.resume(actor, pause_id)
    messages.success(request, _("That pause has ended. Nothing said during it will be learned."))
    return back(request, "portal:home")


@door(Via.PORTAL)
def data(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    receipts = erasures.receipts(actor).exclude(action=Action.PROPOSAL_ERASED)
    policy = actor.tenant.policy
    return show(
        request,
        actor,
        "data",
        consents=consents.by_category(actor),
        whose=forms.WhoseMemoryForm(actor),
        page=paged(request, receipts, size=10),
        lifetimes=[
            (_("Messages"), policy.conversation_days),
            (_("Assistants’ work logs"), policy.trace_days),
            (_("Records of what assistants were given"), policy.recall_days),
            (_("Unanswered suggestions"), Proposal.LIFE.days),
            (_("Facts no longer used"), Fact.GRACE.days),
        ],
    )


@door(Via.PORTAL, "GET")
def download(request: HttpRequest, actor: Actor, file_format: str) -> HttpResponseBase:
    kept = download_own_memory(actor, file_format=file_format)
    name = f"my-memory-{timezone.localdate()}.{file_format}"
    if file_format == "json":
        return json_attachment(kept, name)
    return attachment(csv_chunks(kept), name, "text/csv; charset=utf-8")


@door(Via.PORTAL)
def looks(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    reads = staff_reads(actor, actor.require_person())
    return show(request, actor, "looks", page=paged(request, reads))
