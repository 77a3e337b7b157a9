from uuid import UUID

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from accounts.actor import Actor
from audit.vocabulary import Via
from memoryadmin.compliance import forms
from memoryadmin.compliance.history import search_context
from memoryadmin.compliance.rendering import show
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.forms import posted
from memoryadmin.pages.paging import paged
from oversight.access import history
from oversight.access.exports import exports as all_exports
from oversight.actions import exports
from oversight.models import Export


@door(Via.COMPLIANCE)
def listing(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    page = paged(request, all_exports(actor))
    is_busy = any(export.is_unfinished for export in page)
    return show(request, actor, "exports", page=page, is_busy=is_busy, days=Export.LIFE.days)


@door(Via.COMPLIANCE, "GET", "POST")
def new(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    search, form = forms.Search(actor, request.GET), forms.NewExport(posted(request))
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
