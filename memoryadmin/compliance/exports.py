from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from accounts.access import members, scopes
from accounts.actor import Actor
from audit.vocabulary import Action, Via
from memoryadmin.compliance import forms
from memoryadmin.compliance.history import search_context
from memoryadmin.compliance.rendering import show
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.forms import posted
from memoryadmin.pages.paging import paged
from oversight.access import history, subjects
from oversight.access.exports import exports as all_exports
from oversight.actions import exports
from oversight.models import Export


@door(Via.COMPLIANCE)
def listing(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    page = paged(request, all_exports(actor))
    _summarise(actor, list(page))
    is_busy = any(export.is_unfinished for export in page)
    return show(request, actor, "exports", page=page, is_busy=is_busy, days=Export.LIFE.days)


@door(Via.COMPLIANCE, "GET", "POST")
def new(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    search, form = forms.SearchForm(actor, request.GET), forms.NewExportForm(posted(request))
    if not search.is_valid():
        return show(request, actor, "history", **search_context(actor, search))
    if form.is_valid():
        given = form.cleaned_data
        with errors_on(form):
            reason = given["reason"] if given["with_text"] else None
            exports.request_export(actor, search.filters, given["format"], reason)
            return redirect("compliance:exports")
    count = history.events(actor, search.filters).count()
    return show(
        request,
        actor,
        "new_export",
        **search_context(actor, search),
        form=form,
        count=count,
        is_too_long_for_csv=count > exports.QUICK_LIMIT,
    )


@door(Via.COMPLIANCE, "GET")
def download(request: HttpRequest, actor: Actor, export_id: UUID) -> HttpResponseBase:
    export, file = exports.download(actor, export_id)
    return FileResponse(file, as_attachment=True, filename=export.filename)


@door(Via.COMPLIANCE, "POST")
def remove(request: HttpRequest, actor: Actor, export_id: UUID) -> HttpResponseBase:
    exports.remove(actor, export_id)
    messages.success(request, _("The export is removed from the server."))
    return redirect("compliance:exports")


def _summarise(actor: Actor, listed: list[Export]) -> None:
    """Give each export a `summary`: the label and value of each of its filters."""
    searches = [history.Filters.from_json(export.filters) for export in listed]
    names: dict[Any, Any] = {
        **subjects.people_by_id(actor, [search.person for search in searches]),
        **dict(members.agents(actor).values_list("pk", "name")),
        **dict(scopes.administered(actor).values_list("pk", "name")),
        **dict(Action.choices),
        **forms.WHOLE_FAMILIES,
    }
    for export, search in zip(listed, searches, strict=True):
        last = search.end and search.end - timedelta(seconds=1)
        values = {
            "person": search.person and names.get(search.person, _("An erased person")),
            "agent": names.get(search.agent),
            "scope": search.scope and names.get(search.scope, _("An erased scope")),
            "action": names.get(search.action, search.action),
            "fact": search.fact,
            "since": search.start and date_format(timezone.localdate(search.start), "j M Y"),
            "until": last and date_format(timezone.localdate(last), "j M Y"),
        }
        fields = forms.SearchForm.base_fields
        export.summary = [(fields[name].label, value) for name, value in values.items() if value]  # type: ignore[attr-defined]
