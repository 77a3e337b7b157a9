"""What a person does to a fact or a proposal, in the portal and in review.

Each function acts on the version that the page showed and reports what came of it. Those that take
a form return the outcome, or None if the form is to be shown again.
"""

from collections.abc import Sequence
from dataclasses import replace

from django.contrib import messages
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts.access import identity
from accounts.actor import Actor
from accounts.errors import Invalid, Stale
from accounts.modes import allowance
from facts.actions import bulk, lifetime
from facts.actions.remember import remember
from facts.drafts import Draft, Outcome, Result
from facts.models import Fact, Proposal
from facts.review import review
from memoryadmin.pages import shown
from memoryadmin.pages.doors import errors_on
from memoryadmin.pages.fact_forms import (
    ExpiryForm,
    ProposalRewordingForm,
    RewordingForm,
    SelectionForm,
    StillTrueForm,
    WordingForm,
)


def selection(request: HttpRequest) -> shown.Seen:
    """The facts that were ticked in a form, or else named by an Undo button's address."""
    form = SelectionForm(request.POST if "fact" in request.POST else request.GET)
    if not form.is_valid():
        raise Invalid("fact", str(form.errors["fact"][0]))
    return form.cleaned_data["fact"]


def add(request: HttpRequest, actor: Actor, form: WordingForm, draft: Draft) -> Outcome | None:
    with errors_on(form):
        if form.accepts(outcome := remember(actor, draft)):
            report(request, actor, outcome, _("Added."))
            return outcome
    return None


def correct(request: HttpRequest, actor: Actor, form: RewordingForm, fact: Fact) -> Outcome | None:
    if not form.is_valid():
        return None
    draft = replace(Draft.changing(fact), version=form.cleaned_data["version"], **form.words)
    with errors_on(form):
        if form.accepts(outcome := remember(actor, draft)):
            report(request, actor, outcome, _("Corrected."), undo=_undo_rewording(actor, outcome))
            return outcome
    form.catch_up(fact.version)
    return None


def approve_reworded(
    request: HttpRequest, actor: Actor, form: ProposalRewordingForm, proposal: Proposal
) -> tuple[Outcome | None, Sequence[Fact]]:
    """Also returns the facts to show, if the new wording contradicts any."""
    if not form.is_valid():
        return None, ()
    contradicted: Sequence[Fact] = ()
    keep_both = request.POST.get("keep_both") == "true"
    with errors_on(form):
        try:
            outcome = review.approve(actor, proposal.pk, keep_both=keep_both, **form.cleaned_data)
        except review.EditContradicts as error:
            contradicted = error.contradicted
            raise
        if form.accepts(outcome):
            report(request, actor, outcome, _("Approved, and remembered."))
            return outcome, ()
    proposal.refresh_from_db(fields=["version"])
    form.catch_up(proposal.version, contradicted=[shown.tickets(contradicted)])
    return None, contradicted


def keep(request: HttpRequest, actor: Actor, form: ExpiryForm, fact: Fact) -> Fact | None:
    if not form.is_valid():
        return None
    with errors_on(form):
        changes = {name: form.cleaned_data[name] for name in form.changed_data}
        kept = lifetime.adjust(actor, fact.pk, **changes, version=shown.version(request))
        is_changed = kept.version != fact.version
        messages.success(request, _("Saved.") if is_changed else _("Nothing needed changing."))
        return kept
    return None


def confirm(request: HttpRequest, actor: Actor, fact: Fact) -> None:
    if not (form := StillTrueForm(request.POST)).is_valid():
        raise Invalid("rivals", str(form.errors["rivals"][0]))
    stopped = bulk.confirm_fact(actor, fact.pk, version=shown.version(request), **form.cleaned_data)
    messages.success(request, _("Confirmed as still true."))
    if stopped:
        _offer_undo(request, actor, stopped, _("What contradicted it is no longer used."))


def restore(request: HttpRequest, actor: Actor, fact: Fact, words_of: int) -> None:
    outcome = lifetime.bring_back(actor, fact.pk, version=shown.version(request), words_of=words_of)
    report(request, actor, outcome, _("The earlier wording is back."))


def stop(request: HttpRequest, actor: Actor, seen: shown.Seen) -> None:
    stopped = bulk.stop_using_facts(actor, seen)
    done = ngettext(
        "That fact is no longer used. It can be brought back for 30 days.",
        "Those %(count)d facts are no longer used. They can be brought back for 30 days.",
        len(stopped),
    )
    _offer_undo(request, actor, stopped, done % {"count": len(stopped)})


def bring_back(request: HttpRequest, actor: Actor, seen: shown.Seen) -> None:
    outcomes = []
    for fact_id, version in seen.items():
        try:
            outcomes.append(lifetime.bring_back(actor, fact_id, version=version))
        except Stale as error:
            messages.error(request, str(error))
    if count := sum(outcome.result == Result.UPDATED for outcome in outcomes):
        done = ngettext("That fact is in use again.", "%(count)d facts are in use again.", count)
        messages.success(request, done % {"count": count})
    remark(request, actor, outcomes)


def report(
    request: HttpRequest, actor: Actor, outcome: Outcome, done: str, *, undo: str = ""
) -> None:
    """Say `done` only if something was, and then whatever else came of it."""
    if outcome.result in (Result.STORED, Result.UPDATED):
        if outcome.previous and not outcome.previous.was_live:
            done = " ".join([done, _("It is in use again.")])
        messages.success(request, done, extra_tags=undo and f"undo:{undo}")
    remark(request, actor, [outcome])


def remark(request: HttpRequest, actor: Actor, outcomes: Sequence[Outcome]) -> None:
    """No message holds a fact's text, since messages travel in a cookie."""
    for level, text in dict.fromkeys(note for each in outcomes for note in _notes(actor, each)):
        messages.add_message(request, level, text)
    if evicted := sum(len(outcome.evicted) for outcome in outcomes):
        text = ngettext(
            "Memory was full, so %(count)d older fact is no longer used.",
            "Memory was full, so %(count)d older facts are no longer used.",
            evicted,
        )
        messages.warning(request, text % {"count": evicted})


def _notes(actor: Actor, outcome: Outcome) -> list[tuple[int, str]]:
    reasons = " ".join(dict.fromkeys(reason.for_person for reason in outcome.reasons))
    match outcome.result:
        case Result.REFUSED:
            return [(messages.ERROR, _("Nothing was changed. %(why)s") % {"why": reasons})]
        case Result.HELD if outcome.proposal and outcome.proposal.consent_categories:
            return [(messages.INFO, _("It needs your consent first. See “Waiting for you”."))]
        case Result.HELD:
            return [(messages.INFO, _("Sent for review. Another reviewer must approve it first."))]
        case Result.UNCHANGED:
            same = _("A fact that is kept already says that, and its wording stays.")
            is_known = any(reason.code == "already_known" for reason in outcome.reasons)
            return [(messages.INFO, same if is_known else reasons)]
    warnings = {
        _("It may contradict another fact, which is now under “Still true?”."): outcome.conflicts,
        _("It will expire sooner than was asked, as the policy requires."): outcome.is_shortened,
        _("Its assistant will not use it while memory is paused or off."): _is_unused(
            actor, outcome.fact
        ),
    }
    return [(messages.WARNING, text) for text, applies in warnings.items() if applies]


def _is_unused(actor: Actor, fact: Fact | None) -> bool:
    if not (fact and fact.scope.is_personal) or fact.all_agents:
        return False
    assistant = identity.acting_as(actor.tenant, actor.via, actor.person, fact.scope.agent)
    return not allowance(assistant).recalls


def _offer_undo(request: HttpRequest, actor: Actor, stopped: list[Fact], done: str) -> None:
    undo = reverse(f"{actor.via}:bring-back", query={"fact": shown.tickets(stopped)})
    messages.success(request, done, extra_tags=f"undo:{undo}")


def _undo_rewording(actor: Actor, outcome: Outcome) -> str:
    before, fact = outcome.previous, outcome.fact
    if not (before and before.was_live and fact):
        return ""
    view, query = f"{actor.via}:restore", {"version": fact.version}
    return reverse(view, args=[fact.pk, before.version], query=query)
