from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.access import members
from accounts.actions import pauses
from accounts.actor import Actor
from accounts.models import Person
from audit.vocabulary import Via
from facts.models import Fact
from memoryadmin.compliance import forms
from memoryadmin.compliance.receipts import Receipt
from memoryadmin.compliance.rendering import ask_reason, show
from memoryadmin.pages.doors import door
from memoryadmin.pages.forms import posted
from memoryadmin.pages.paging import paged
from oversight.access import knowledge, requests, subjects

RECENT = 10
LIMITS = {
    "memory_off": gettext_lazy("Memory was off for this agent"),
    "stopped": gettext_lazy("This agent was stopped"),
    "deactivated": gettext_lazy("This person was deactivated"),
    "paused": gettext_lazy("This person’s memory was paused"),
}


@door(Via.COMPLIANCE, "GET", "POST")
def people(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = forms.FindPersonForm(actor, posted(request))
    if form.is_valid():
        return redirect("compliance:person", form.cleaned_data["user"].id)
    page = paged(request, members.people(actor).order_by("external_id"))
    return show(request, actor, "people", form=form, page=page)


@door(Via.COMPLIANCE)
def person(request: HttpRequest, actor: Actor, person_id: UUID) -> HttpResponseBase:
    subject = subjects.subject(actor, person_id)
    earlier = subjects.erased_under_same_id(actor, subject)
    asked = requests.requests(actor).filter(subject__in=[subject.id, *(e.target for e in earlier)])
    receipts = subjects.erasures(actor).filter(person_key=subject.key)
    return show(
        request,
        actor,
        "person",
        subject=subject,
        earlier=earlier,
        fact_count=subject.person and subjects.own_facts(actor, subject.person).count(),
        asked=asked.order_by("-created_at"),
        receipts=[Receipt(erasure) for erasure in receipts[:RECENT]],
        has_more_receipts=receipts[RECENT:].exists(),
        is_held=members.holds_on(actor.tenant, [subject.key], []).exists(),
        pauses=members.pauses(actor).filter(person_key=subject.key).order_by("created_at"),
        question=forms.KnowledgeForm(actor),
    )


@door(Via.COMPLIANCE, "GET", "POST")
def facts(request: HttpRequest, actor: Actor, person_id: UUID) -> HttpResponseBase:
    found = members.one(members.people(actor), pk=person_id)
    page = paged(request, subjects.own_facts(actor, found))
    # Until a reason is posted the page shows none, so there is no need to search.
    naming = subjects.shared_facts_naming(actor, found) if request.method == "POST" else []
    reading = ask_reason(request, actor, whose_facts(found, naming), of="facts")
    return show(request, actor, "facts", person=found, page=page, naming=naming, reading=reading)


def whose_facts(person: Person, shown: list[Fact]) -> set[UUID | None]:
    """The person, and the authors of any shared facts."""
    return {person.pk, *(fact.author_id for fact in shown if not fact.scope.is_personal)}


@door(Via.COMPLIANCE, "GET", "POST")
def could_know(request: HttpRequest, actor: Actor, person_id: UUID) -> HttpResponseBase:
    found = members.one(members.people(actor), pk=person_id)
    question = forms.KnowledgeForm(actor, request.GET or None)
    if not question.is_valid():
        return show(request, actor, "knowledge", person=found, question=question)
    agent, dates = question.cleaned_data["agent"], question.cleaned_data["day"]
    day = knowledge.Span(dates.start, dates.end)
    known = knowledge.could_know(actor, found, agent, day)
    page = paged(request, knowledge.recalls(actor, found, agent, day))
    given = knowledge.given(actor, page)
    wordings = [*(k.wording for k in known.facts), *(w for recall in given for w in recall.facts)]
    has_text = any(wording.version for wording in wordings)
    return show(
        request,
        actor,
        "knowledge",
        person=found,
        question=question,
        agent=agent,
        day=day,
        known=known.facts,
        limits=[(LIMITS[code], span) for code, span in known.limits],
        page=page,
        given=given,
        has_text=has_text,
        # The question is about this person. A shared fact's author is not told the reason.
        reading=ask_reason(request, actor, [found.pk] if has_text else (), of="knowledge"),
        policy=actor.tenant.policy,
    )


@door(Via.COMPLIANCE, "POST")
def lift(request: HttpRequest, actor: Actor, person_id: UUID, pause_id: UUID) -> HttpResponseBase:
    subject = subjects.subject(actor, person_id)
    restrictions = members.pauses(actor).filter(person_key=subject.key, is_restriction=True)
    pauses.resume(actor, members.one(restrictions, pk=pause_id).pk)
    if restrictions.exists():
        messages.warning(request, _("That one is lifted, but another restriction still applies."))
    else:
        messages.success(request, _("The restriction is lifted."))
    return redirect("compliance:person", person_id)
