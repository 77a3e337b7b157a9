"""Deciding proposals."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.actor import Actor
from audit.vocabulary import Via
from facts.models import Fact, Proposal
from facts.review import decisions, digests, queue, reviewers
from memoryadmin.pages import editing, fact_forms, shown
from memoryadmin.pages.doors import back, door, errors_on
from memoryadmin.pages.forms import posted
from memoryadmin.pages.paging import paged
from memoryadmin.review import forms, tallies
from memoryadmin.review.digest import can_be_mailed
from memoryadmin.review.rendering import show

FOCUS = "review_focus"
LISTED_WHEN_REJECTING = 5


@dataclass(frozen=True)
class Card:
    """A proposal, with all that a reviewer needs to decide it."""

    proposal: Proposal
    audience: reviewers.Audience

    @property
    def kind(self) -> queue.Kind:
        return queue.Kind(self.proposal.kind)  # type: ignore[attr-defined]

    @property
    def replaced(self) -> list[Fact]:
        """The fact whose words it changes, and those that it contradicts."""
        fact = self.proposal.fact
        reworded = [fact] if fact and fact.words != self.proposal.words else []
        return [*reworded, *(d.fact for d in self.proposal.disputes.all() if d.fact != fact)]


@door(Via.REVIEW)
def waiting(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    filters = forms.QueueFilterForm(actor, request.GET)
    page = paged(request, _matching(actor, filters))
    return show(
        request,
        actor,
        "queue",
        filters=filters,
        page=page,
        cards=_cards(actor, list(page)),
        focus=min(request.session.pop(FOCUS, 0), len(page)),
        awaiting_others=queue.awaiting_others(actor).count(),
        can_be_mailed=can_be_mailed(actor.require_person()),
        wants_digest=queue.wants_digest(actor),
    )


@door(Via.REVIEW, "POST")
def approve(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = forms.ApprovalForm(request.POST)
    if not form.is_valid():
        return _nothing_chosen(request, form)
    seen, keep_both = form.cleaned_data["proposals"], form.cleaned_data["keep_both"]
    tally = decisions.approve_each(actor, seen, keep_both=keep_both)
    tallies.report(request, tally, tallies.APPROVED)
    editing.remark(request, actor, tally.outcomes)
    return _onwards(request, is_settled=tally.is_clean)


@door(Via.REVIEW, "GET", "POST")
def reject(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    """Rejecting erases a proposal's words, so it is confirmed first."""
    if not (request.POST or request.GET):  # By Back, which forgets what was selected.
        return _to_queue(request)
    chosen = forms.SelectionForm(request.POST or request.GET)
    if not chosen.is_valid():
        return _nothing_chosen(request, chosen)
    seen = chosen.cleaned_data["proposals"]
    initial = {"proposals": chosen["proposals"].value()}
    form = forms.RejectionForm(request.POST if "reason" in request.POST else None, initial=initial)
    if form.is_valid():
        with errors_on(form):
            tally = decisions.reject_each(actor, seen, note=form.cleaned_data["reason"])
            tallies.report(request, tally, tallies.REJECTED)
            return _onwards(request, is_settled=tally.is_clean)
    waiting = list(queue.waiting(actor).filter(pk__in=seen))
    if settled := seen.keys() - {proposal.pk for proposal in waiting}:
        fates = Counter(decisions.fate_of_settled(actor, pk) for pk in settled)
        tallies.report(request, decisions.Tally(fates), tallies.REJECTED)
    return _confirm_rejection(request, actor, form, waiting) if waiting else _to_queue(request)


@door(Via.REVIEW)
def clear(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    """Offer to reject all that match the filters now. What arrives later is left waiting."""
    matching = _matching(actor, forms.QueueFilterForm(actor, request.GET))
    proposals = list(matching[: forms.MOST_AT_ONCE])
    form = forms.RejectionForm(initial={"proposals": [shown.tickets(proposals)]})
    return _confirm_rejection(request, actor, form, proposals)


@door(Via.REVIEW, "GET", "POST")
def edit(request: HttpRequest, actor: Actor, proposal_id: UUID) -> HttpResponseBase:
    proposal = queue.proposal(actor, proposal_id)
    form = fact_forms.ProposalRewordingForm(posted(request), proposal)
    outcome, contradicted = editing.approve_reworded(request, actor, form, proposal)
    if outcome:
        return _onwards(request, is_settled=True)
    proposal = queue.proposal(actor, proposal_id)
    if not proposal.is_waiting:
        messages.warning(
            request, tallies.SETBACKS[decisions.fate_of_settled(actor, proposal_id)] % 1
        )
        return _to_queue(request)
    if proposal.retires:  # It has no words of its own to edit.
        return _to_queue(request)
    [card] = _cards(actor, [proposal])
    context = {"form": form, "card": card, "contradicted": contradicted}
    return show(request, actor, "edit", **context, **_way_back(request))


@door(Via.REVIEW)
def decided(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    filters = forms.DecidedFilterForm(actor, request.GET)
    only = filters.chosen()
    found = queue.decided(actor, only or queue.Filters())
    page = paged(request, found if only else found.none())
    return show(request, actor, "decided", filters=filters, page=page)


@door(Via.REVIEW, "POST")
def digest(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    is_wanted = request.POST.get("wanted") == "true"
    digests.set_wanted(actor, is_wanted)
    text = _("The daily email is on.") if is_wanted else _("The daily email is off.")
    messages.success(request, text)
    return back(request, "review:home")


def _matching(actor: Actor, filters: forms.QueueFilterForm) -> Any:
    only = filters.chosen()
    return queue.waiting(actor, only) if only else queue.waiting(actor).none()


def _cards(actor: Actor, proposals: list[Proposal]) -> list[Card]:
    audiences = reviewers.audiences(actor, {proposal.scope_id for proposal in proposals})
    return [Card(each, audiences[each.scope_id]) for each in proposals]


def _confirm_rejection(
    request: HttpRequest, actor: Actor, form: forms.RejectionForm, proposals: list[Proposal]
) -> HttpResponseBase:
    if not proposals:
        messages.warning(request, _("There is nothing to reject: it is no longer waiting."))
        return _to_queue(request)
    # Enter then rejects, which is too little to ask before rejecting many.
    form.fields["reason"].widget.attrs["autofocus"] = len(proposals) == 1
    listed = proposals[:LISTED_WHEN_REJECTING]
    counts = {"count": len(proposals), "unlisted": len(proposals) - len(listed)}
    return show(request, actor, "reject", form=form, listed=listed, **counts, **_way_back(request))


def _nothing_chosen(request: HttpRequest, form: forms.SelectionForm) -> HttpResponseBase:
    messages.error(request, str(form.errors["proposals"][0]))
    return _to_queue(request)


def _way_back(request: HttpRequest) -> dict[str, str]:
    """The queue as the reviewer left it: its filters and page, and their place on it."""
    data: Mapping[str, Any] = request.POST or request.GET
    if request.resolver_match and request.resolver_match.url_name == "clear":
        data = {"queue": request.GET.urlencode()}  # Its own query is the queue's.
    home = reverse("review:home")
    query = "".join(data.get("queue", "")[:500].split())
    return {"queue_query": query, "queue_url": f"{home}?{query}" if query else home}


def _to_queue(request: HttpRequest) -> HttpResponseBase:
    return redirect(_way_back(request)["queue_url"])


def _onwards(request: HttpRequest, *, is_settled: bool) -> HttpResponseBase:
    """Focus the proposal that moves up into this one's place, unless there is a message to read."""
    place = request.POST.get("place", "")[:3]
    if place.isdecimal() and is_settled:
        request.session[FOCUS] = int(place)
    return _to_queue(request)
