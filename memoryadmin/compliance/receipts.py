"""Receipts of erasures, and the copies that legal holds keep."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponseBase

from accounts.access.members import one
from accounts.actor import Actor
from audit.vocabulary import Action, Via
from facts.models import Erasure
from memoryadmin.compliance import forms
from memoryadmin.compliance.lines import Line
from memoryadmin.compliance.rendering import show
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.downloads import json_attachment
from memoryadmin.pages.forms import posted
from memoryadmin.pages.paging import paged
from memoryadmin.pages.receipts import STORES, removed
from oversight.access import history, subjects
from oversight.actions import reading

# The stores of a held copy that the page shows, each with its label and its column of words.
HELD_WORDS = {
    **{
        store: (STORES[store], "text")
        for store in ("facts", "versions", "proposals", "turns", "trace_steps", "notes")
    },
    "sources": (STORES["quotes"], "quote"),
    "conversations": (STORES["summaries"], "summary"),
}
MOST_SHOWN = 100


@dataclass(frozen=True)
class Receipt:
    erasure: Erasure
    person: Any = None

    @property
    def title(self) -> Any:
        return Action(self.erasure.action).label

    @property
    def reference(self) -> str:
        return self.erasure.pk.hex[:8]

    @property
    def counts(self) -> list[tuple[Any, int]]:
        return removed(self.erasure)

    @property
    def total(self) -> int:
        return sum(self.erasure.counts.values())

    @property
    def is_of_person(self) -> bool:
        return self.erasure.action == Action.PERSON_ERASED

    @property
    def leaves_shared_facts(self) -> bool:
        return self.erasure.action in (Action.PERSON_ERASED, Action.MEMORY_ERASED)

    @property
    def is_journalled(self) -> bool:
        return self.erasure.action != Action.RETENTION_APPLIED


@door(Via.COMPLIANCE)
def receipts(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    search = forms.ErasureFilterForm(request.GET)
    if not search.is_valid():
        raise Http404
    found = subjects.erasures(actor)
    if person_id := search.cleaned_data["person"]:
        found = found.filter(person_key=subjects.subject(actor, person_id).key)
    elif search.cleaned_data["held"]:
        found = found.filter(held_copy__isnull=False)
    page = paged(request, found)
    people = subjects.people_by_key(actor, [erasure.person_key for erasure in page])
    rows = [Receipt(erasure, people.get(erasure.person_key)) for erasure in page]
    return show(request, actor, "receipts", page=page, receipts=rows, chosen=search.cleaned_data)


@door(Via.COMPLIANCE)
def receipt(request: HttpRequest, actor: Actor, erasure_id: UUID) -> HttpResponseBase:
    erasure = one(subjects.erasures(actor), pk=erasure_id)
    person = subjects.people_by_key(actor, [erasure.person_key]).get(erasure.person_key)
    events = history.events(actor, history.Filters(action=erasure.action))
    recorded = events.filter(target=erasure.target, details__receipt=str(erasure.pk))
    lines = [Line(entry) for entry in history.describe(actor, list(recorded))]
    return show(request, actor, "receipt", receipt=Receipt(erasure, person), lines=lines)


@door(Via.COMPLIANCE, "GET", "POST")
def held_copy(request: HttpRequest, actor: Actor, erasure_id: UUID) -> HttpResponseBase:
    erasure = one(subjects.erasures(actor).filter(held_copy__isnull=False), pk=erasure_id)
    form, copy = forms.ReasonForm(posted(request)), {}
    if form.is_valid():
        with errors_on(form):
            copy = reading.read_held_copy(actor, erasure, form.cleaned_data["reason"])
    if form.is_accepted and "download" in request.POST:
        return json_attachment(copy, f"held-{erasure.pk.hex[:8]}.json")
    stores = [
        (label, words[:MOST_SHOWN], len(words[MOST_SHOWN:]))
        for store, (label, column) in HELD_WORDS.items()
        if (words := [row[column] for row in copy.get(store, ()) if row[column]])
    ]
    return show(request, actor, "held_copy", receipt=Receipt(erasure), reading=form, stores=stores)
