"""“Waiting for you”: what agents have proposed, and facts that may be out of date."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from accounts.actor import Actor
from accounts.errors import Invalid
from audit.vocabulary import Via
from facts.access import own
from facts.review import review
from memoryadmin.pages import editing, fact_forms
from memoryadmin.pages.doors import back, door
from memoryadmin.pages.forms import posted
from memoryadmin.pages.paging import PAGE_SIZE
from memoryadmin.pages.shown import VersionedForm
from memoryadmin.portal.rendering import show


@door(Via.PORTAL)
def waiting(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    # Settling the first ones brings the rest up, so there is no paging.
    return show(
        request,
        actor,
        "waiting",
        proposals=own.to_decide(actor)[:PAGE_SIZE],
        to_confirm=own.to_confirm(actor)[:PAGE_SIZE],
        with_reviewers=own.with_reviewers(actor)[:PAGE_SIZE],
    )


@door(Via.PORTAL, "POST")
def decide(request: HttpRequest, actor: Actor, proposal_id: UUID) -> HttpResponseBase:
    proposal, form = own.own_proposal(actor, proposal_id), VersionedForm(request.POST)
    decision = request.POST.get("decision")
    if not form.is_valid() or decision not in ("approve", "keep_both", "reject"):
        raise Invalid("decision", _("Choose one of the answers."))
    version = form.cleaned_data["version"]
    if decision == "reject":
        review.reject(actor, proposal.pk, version=version)
        kept = _("Your memory stays as it was. The suggestion has been erased.")
        messages.success(request, kept)
    else:
        keep_both = decision == "keep_both"
        outcome = review.approve(
            actor,
            proposal.pk,
            version=version,
            keep_both=keep_both,
            consent=request.POST.get("consent") == "yes",
        )
        done = _("Both are kept.") if keep_both else _("Remembered.")
        editing.report(
            request, actor, outcome, _("It is no longer used.") if proposal.retires else done
        )
    return redirect("portal:waiting")


@door(Via.PORTAL, "GET", "POST")
def reword(request: HttpRequest, actor: Actor, proposal_id: UUID) -> HttpResponseBase:
    proposal = own.own_proposal(actor, proposal_id)
    proposal.require_waiting()
    # The first has no words of its own to edit, and consent is to the words that were shown.
    if proposal.retires or proposal.consent_categories:
        return redirect("portal:waiting")
    form = fact_forms.ProposalRewordingForm(posted(request), proposal)
    outcome, contradicted = editing.approve_reworded(request, actor, form, proposal)
    if outcome:
        return redirect("portal:waiting")
    disputed = [dispute.fact for dispute in proposal.disputes.select_related("fact")]
    return show(request, actor, "reword", form=form, contradicted=[*disputed, *contradicted])


@door(Via.PORTAL, "POST")
def confirm(request: HttpRequest, actor: Actor, fact_id: UUID) -> HttpResponseBase:
    editing.confirm(request, actor, own.kept_fact(actor, fact_id))
    return back(request, "portal:waiting")
