from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.access import members
from accounts.actor import Actor
from accounts.errors import Invalid
from accounts.models import Person
from audit.vocabulary import Action, Via
from facts.models import Fact, Proposal
from memoryadmin.compliance import forms
from memoryadmin.compliance.lines import Line
from memoryadmin.compliance.people import whose_facts
from memoryadmin.compliance.receipts import Receipt
from memoryadmin.compliance.rendering import ask_reason, show
from memoryadmin.pages import shown
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.downloads import json_attachment
from memoryadmin.pages.forms import posted
from memoryadmin.pages.paging import paged
from oversight.access import requests, subjects
from oversight.access.history import Entry
from oversight.actions import reading
from oversight.actions import requests as handling
from oversight.models import PersonRequest, RequestKind, RequestOutcome, RequestStep

BUNDLE_PARTS = {
    "facts": gettext_lazy("Facts, with their versions"),
    "shared_facts": gettext_lazy("Shared facts that came from them"),
    "shared_facts_naming_them": gettext_lazy("Shared facts that name them"),
    "proposals": gettext_lazy("Proposals"),
    "conversations": gettext_lazy("Conversations"),
    "trace_steps": gettext_lazy("Steps of run traces"),
    "recalls": gettext_lazy("Records of what agents were given"),
    "staff_reads": gettext_lazy("Times that staff looked"),
}


@door(Via.COMPLIANCE)
def listing(request: HttpRequest, actor: Actor, closed: bool = False) -> HttpResponseBase:
    page = paged(request, (requests.closed_requests if closed else requests.open_requests)(actor))
    people = subjects.people_by_id(actor, [asked.subject for asked in page])
    rows = [(asked, people.get(asked.subject)) for asked in page]
    return show(request, actor, "requests", page=page, rows=rows, closed=closed)


@door(Via.COMPLIANCE, "GET", "POST")
def new(request: HttpRequest, actor: Actor, person_id: UUID | None = None) -> HttpResponseBase:
    person = person_id and members.one(members.people(actor), pk=person_id)
    form = forms.NewRequestForm(
        actor, posted(request), initial={"user": person and person.external_id}
    )
    if form.is_valid():
        given = form.cleaned_data
        with errors_on(form):
            asked = handling.open_request_for(
                actor, given["user"], given["kind"], given["received_on"], reason=given["reason"]
            )
            return redirect("compliance:request", asked.pk)
    return show(request, actor, "new_request", form=form)


@door(Via.COMPLIANCE)
def detail(request: HttpRequest, actor: Actor, request_id: UUID) -> HttpResponseBase:
    asked = requests.request(actor, request_id)
    steps = requests.steps(actor, asked)
    subject = subjects.subject(actor, asked.subject)
    person = subject.person if asked.is_open else None
    facts_naming, proposals_naming = _naming(actor, person, asked.kind) if person else ([], [])
    bundles = [step.event for step in steps if step.event.reason == RequestStep.BUNDLE_MADE]
    return show(
        request,
        actor,
        "request",
        asked=asked,
        subject=subject,
        steps=[(_title(step), Line(step)) for step in steps],
        done={step.event.reason for step in steps},
        closing=None if asked.is_open else steps[-1],
        stated_reason=handling.stated_reason(asked),
        naming_count=len(facts_naming) + len(proposals_naming),
        receipts=[Receipt(erasure) for erasure in requests.erasures(actor, steps)],
        bundle=bundles and _bundle_counts(bundles[-1].details["counts"]),
        corrected=sum(step.event.reason == RequestStep.CORRECTED for step in steps),
        is_held=members.holds_on(actor.tenant, [subject.key], []).exists(),
    )


@door(Via.COMPLIANCE, "GET", "POST")
def facts(request: HttpRequest, actor: Actor, request_id: UUID) -> HttpResponseBase:
    """The facts to choose among. An access request has only the shared ones to choose."""
    asked = requests.request(actor, request_id)
    person = members.one(members.people(actor), pk=asked.subject)
    page = paged(request, subjects.own_facts(actor, person))
    naming, proposals = _naming(actor, person, asked.kind) if request.method == "POST" else ([], [])
    whose = whose_facts(person, naming) | {each.author_id for each in proposals}
    form = ask_reason(request, actor, whose, of="facts")
    form.initial["reason"] = handling.stated_reason(asked)
    found = {"page": page, "naming": naming, "proposals": proposals}
    return show(request, actor, "facts", asked=asked, person=person, reading=form, **found)


@door(Via.COMPLIANCE, "POST")
def erase_proposal(
    request: HttpRequest, actor: Actor, request_id: UUID, proposal_id: UUID
) -> HttpResponseBase:
    handling.erase_proposal(actor, request_id, proposal_id)
    messages.success(request, _("The proposal is erased."))
    return redirect("compliance:request", request_id)


@door(Via.COMPLIANCE, "POST")
def bundle(request: HttpRequest, actor: Actor, request_id: UUID) -> HttpResponseBase:
    form = forms.BundleForm(request.POST)
    if not form.is_valid():
        raise Invalid("shared", _("Choose among the facts that are listed."))
    made = handling.make_bundle(actor, request_id, form.cleaned_data["shared"])
    name = f"access-{requests.request(actor, request_id).number}.json"
    return json_attachment(made, name)


@door(Via.COMPLIANCE, "POST")
def correct(
    request: HttpRequest, actor: Actor, request_id: UUID, fact_id: UUID
) -> HttpResponseBase:
    asked = requests.request(actor, request_id)
    person = members.one(members.people(actor), pk=asked.subject)
    fact = members.one(subjects.own_facts(actor, person), pk=fact_id)
    form = forms.CorrectionForm(
        request.POST if "text" in request.POST else None,
        initial={"text": fact.text, "version": fact.version},
    )
    if form.is_valid():
        with errors_on(form):
            handling.correct(actor, request_id, fact_id, **form.cleaned_data)
            messages.success(request, _("The fact is corrected."))
            return redirect("compliance:request", request_id)
        form.catch_up(fact.version)
    reading.record_reading(actor, [person.pk], handling.stated_reason(asked), of="facts")
    return show(request, actor, "correct", asked=asked, fact=fact, form=form)


@door(Via.COMPLIANCE, "POST")
def erase_fact(
    request: HttpRequest, actor: Actor, request_id: UUID, fact_id: UUID
) -> HttpResponseBase:
    if "confirmed" in request.POST:
        for fact in actor.tenant.facts.filter(pk=fact_id):
            fact.require_version(shown.version(request))
        handling.erase_fact(actor, request_id, fact_id)
        messages.success(request, _("The fact is erased."))
        return redirect("compliance:request", request_id)
    preview = handling.erase_fact(actor, request_id, fact_id, preview=True)
    asked = requests.request(actor, request_id)
    person = members.one(members.people(actor), pk=asked.subject)
    fact = subjects.fact_concerning(actor, person, fact_id)
    reason = handling.stated_reason(asked)
    reading.record_reading(actor, whose_facts(person, [fact]), reason, of="facts")
    return show(request, actor, "erase", asked=asked, fact=fact, receipt=Receipt(preview))


@door(Via.COMPLIANCE, "GET", "POST")
def erase_all(
    request: HttpRequest, actor: Actor, request_id: UUID, keep_account: bool
) -> HttpResponseBase:
    if "confirmed" in request.POST:
        handling.erase_all(actor, request_id, keep_account=keep_account)
        return redirect("compliance:request", request_id)
    preview = handling.erase_all(actor, request_id, keep_account=keep_account, preview=True)
    asked = requests.request(actor, request_id)
    person = members.one(members.people(actor), pk=asked.subject)
    admins = members.people(actor).filter(is_admin=True, is_active=True, login__isnull=False)
    return show(
        request,
        actor,
        "erase",
        asked=asked,
        person=person,
        receipt=Receipt(preview),
        is_only_admin=not keep_account and list(admins) == [person],
    )


@door(Via.COMPLIANCE, "POST")
def restrict(request: HttpRequest, actor: Actor, request_id: UUID) -> HttpResponseBase:
    handling.restrict(actor, request_id)
    return redirect("compliance:request", request_id)


@door(Via.COMPLIANCE, "GET", "POST")
def extend(request: HttpRequest, actor: Actor, request_id: UUID) -> HttpResponseBase:
    asked, form = requests.request(actor, request_id), forms.ReasonForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            handling.extend(actor, request_id, form.cleaned_data["reason"])
            messages.success(request, _("The due date is extended. Tell the person why."))
            return redirect("compliance:request", request_id)
    due_on = asked.months_on(PersonRequest.EXTENDED_MONTHS)
    return show(request, actor, "extend", asked=asked, form=form, due_on=due_on)


@door(Via.COMPLIANCE, "GET", "POST")
def close(request: HttpRequest, actor: Actor, request_id: UUID) -> HttpResponseBase:
    asked, form = requests.request(actor, request_id), forms.CloseRequestForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            handling.close(actor, request_id, **form.cleaned_data)
            return redirect("compliance:request", request_id)
    return show(request, actor, "close", asked=asked, form=form)


def _bundle_counts(counts: dict[str, int]) -> list[tuple[Any, int]]:
    return [(label, counts[part]) for part, label in BUNDLE_PARTS.items()]


def _title(step: Entry) -> Any:
    match step.event.action:
        case Action.REQUEST_CHANGED:
            return RequestStep(step.event.reason).label
        case Action.REQUEST_CLOSED:
            return RequestOutcome(step.event.reason).label
    return _("Logged")


def _naming(actor: Actor, person: Person, kind: str) -> tuple[list[Fact], list[Proposal]]:
    proposals = (
        [] if kind == RequestKind.ACCESS else subjects.shared_proposals_naming(actor, person)
    )
    return subjects.shared_facts_for(actor, person, kind), proposals
