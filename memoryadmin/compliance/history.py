from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from accounts.access.members import one
from accounts.actor import Actor
from accounts.errors import Conflict
from audit.vocabulary import Via
from memoryadmin.compliance import forms
from memoryadmin.compliance.lines import Line
from memoryadmin.compliance.rendering import ask_reason, show
from memoryadmin.pages.doors import door
from memoryadmin.pages.downloads import attachment
from memoryadmin.pages.paging import PAGE_SIZE
from oversight.access import history, subjects
from oversight.actions import exports


@door(Via.COMPLIANCE, "GET", "POST")
def events(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    search = forms.SearchForm(actor, request.GET)
    if not search.is_valid():
        return show(request, actor, "history", **search_context(actor, search))
    found = history.events(actor, search.filters).order_by("-sequence")
    if before := search.cleaned_data["before"]:
        found = found.filter(sequence__lt=before)
    batch = list(found[: PAGE_SIZE + 1])
    entries = history.describe(actor, batch[:PAGE_SIZE])
    whose = history.whose_text(entries)
    older = batch[PAGE_SIZE:] and search.query | {"before": str(entries[-1].event.sequence)}
    return show(
        request,
        actor,
        "history",
        **search_context(actor, search),
        lines=[Line(entry) for entry in entries],
        has_text=bool(whose),
        reading=ask_reason(request, actor, whose, of="history"),
        previous_url=before and reverse("compliance:home", query=search.query),
        next_url=older and reverse("compliance:home", query=older),
    )


@door(Via.COMPLIANCE, "POST")
def search(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = forms.SearchForm(actor, request.POST)
    if form.is_valid():
        return redirect(reverse("compliance:home", query=form.query))
    return show(request, actor, "history", **search_context(actor, form))


@door(Via.COMPLIANCE, "GET", "POST")
def event(request: HttpRequest, actor: Actor, sequence: int) -> HttpResponseBase:
    found = one(history.events(actor, history.Filters()), sequence=sequence)
    [entry] = history.describe(actor, [found])
    reading = ask_reason(request, actor, entry.whose_text, of="history")
    return show(request, actor, "event", line=Line(entry), entry=entry, reading=reading)


@door(Via.COMPLIANCE, "GET", "POST")
def download(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    search = forms.SearchForm(actor, request.GET)
    if not search.is_valid():
        return show(request, actor, "history", **search_context(actor, search))
    try:
        table = exports.quick_csv(actor, search.filters, request.POST.get("reason"))
    except Conflict:
        return redirect(reverse("compliance:new-export", query=search.query))
    name = f"{actor.tenant.slug}-history-{timezone.localdate()}.csv"
    return attachment(table, name, "text/csv; charset=utf-8")


def search_context(actor: Actor, search: forms.SearchForm) -> dict[str, object]:
    person_id = search.cleaned_data.get("person")
    person = subjects.people_by_id(actor, [person_id]).get(person_id)
    without_person = {name: value for name, value in search.query.items() if name != "person"}
    return {
        "search": search,
        "query": urlencode(search.query),
        "person_id": person_id,
        "person_name": person or _("An erased person"),
        "anyone_url": reverse("compliance:home", query=without_person),
    }
