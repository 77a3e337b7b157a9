from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.files.uploadhandler import MemoryFileUploadHandler
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django_htmx.http import HttpResponseClientRefresh

from accounts.access import members, scopes
from accounts.actor import Actor
from audit.vocabulary import Via
from database.batches import each_row
from imports import access, actions, columns, prerequisites
from imports.dates import DateOrder
from imports.records import MAX_BYTES, MAX_MEGABYTES
from memoryadmin.console.fields import AgentForm, agent_field
from memoryadmin.console.rendering import show
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.downloads import attachment
from memoryadmin.pages.forms import offer, posted
from memoryadmin.pages.once import is_large
from memoryadmin.pages.paging import paged
from oversight.models.imports import Import, RowResult

FORM_OVERHEAD = 64 * 1024


class InMemoryOnly(MemoryFileUploadHandler):
    """Django writes a big upload to a temporary file. This keeps it in memory, or drops it."""

    def handle_raw_input(
        self, input_data: Any, META: Any, content_length: int, boundary: str, encoding: Any = None
    ) -> None:
        self.activated = content_length <= MAX_BYTES + FORM_OVERHEAD


class UploadForm(AgentForm):
    file = forms.FileField(
        label=_("File"),
        help_text=_(
            "A spreadsheet, CSV, JSON or a list; an export from mem0, OpenMemory, Graphiti or "
            "MCP's memory server; or a person's download from memoryadmin."
        ),
        error_messages={
            "required": format_lazy(_("Choose a file of at most {most} MB."), most=MAX_MEGABYTES)
        },
    )
    agent = agent_field(label=_("Agent, for rows that name none"), empty_label=_("None"))
    user = forms.CharField(
        label=_("Person's id, for rows that name none"), max_length=255, required=False
    )
    scope: forms.ModelChoiceField[Any] = forms.ModelChoiceField(
        None,
        label=_("Scope, for rows that name none"),
        empty_label=_("Personal memory"),
        required=False,
    )
    columns = forms.CharField(
        label=_("Columns with other names"),
        help_text=_("Ours, then the file's, such as: user=customer, text=note"),
        max_length=500,
        required=False,
    )
    date_order = forms.TypedChoiceField(
        label=_("Order of dates such as 05/03/2031"),
        choices=[("", _("As the column's other dates show")), *DateOrder.choices],
        coerce=DateOrder,
        empty_value=None,
        required=False,
    )

    def __init__(self, actor: Actor, *args: Any) -> None:
        super().__init__(actor, *args)
        offer(self.fields["scope"], scopes.administered(actor))


@door(Via.CONSOLE)
def index(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return show(request, "imports", page=paged(request, access.with_counts(actor)))


@csrf_exempt  # The check reads the body, so it must wait until the handler is in place.
def new(request: HttpRequest) -> HttpResponseBase:
    if is_large(request):  # A smaller one has been read already, into memory.
        request.upload_handlers = [InMemoryOnly(request)]
    return _upload(request)


@door(Via.CONSOLE, "GET", "POST")
@csrf_protect
def _upload(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = UploadForm(actor, posted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            given = form.cleaned_data
            user, agent, scope = (str(given[name] or "") for name in ("user", "agent", "scope"))
            data = given["file"].read()
            batch = actions.upload(
                actor,
                data,
                user=user,
                agent=agent,
                scope=scope,
                columns=columns.parse_choices(list(filter(None, given["columns"].split(",")))),
                date_order=given["date_order"],
            )
            if missing := prerequisites.missing(actor, batch, data):
                messages.warning(request, " ".join(missing))
            actions.advance(batch)  # A small file's preview is then ready at once.
            return redirect("console:import", batch.pk)
    return show(request, "import_new", form=form)


@door(Via.CONSOLE)
def detail(request: HttpRequest, actor: Actor, import_id: UUID) -> HttpResponseBase:
    batch = _import(actor, import_id)
    summary, rows = access.summary(actor, batch), access.rows(actor, batch)
    if (shown := request.GET.get("outcome")) and shown not in RowResult.values:
        raise Http404
    page = paged(request, rows.filter(result=shown) if shown else rows)
    return show(
        request,
        "import",
        batch=batch,
        summary=summary,
        results=[(RowResult(name), count) for name, count in summary.counts.items()],
        shown=shown,
        page=page,
        lines=list(access.report(page)),
        owner_question=access.owner_question(batch),
    )


@door(Via.CONSOLE)
def progress(request: HttpRequest, actor: Actor, import_id: UUID) -> HttpResponseBase:
    batch = _import(actor, import_id)
    if not batch.is_busy:
        return HttpResponseClientRefresh()
    return show(request, "parts/progress", batch=batch, summary=access.summary(actor, batch))


@door(Via.CONSOLE)
def report(request: HttpRequest, actor: Actor, import_id: UUID) -> HttpResponseBase:
    batch = _import(actor, import_id)
    table = access.as_csv(access.report(each_row(access.rows(actor, batch), "number", "part")))
    name = f"import-{batch.created_at:%Y-%m-%d-%H%M}.csv"
    return attachment(table.encode("utf-8-sig"), name, "text/csv; charset=utf-8")


@door(Via.CONSOLE, "POST")
def start(request: HttpRequest, actor: Actor, import_id: UUID) -> HttpResponseBase:
    actions.start(actor, import_id, is_one_person="one_person" in request.POST)
    return redirect("console:import", import_id)


@door(Via.CONSOLE, "POST")
def cancel(request: HttpRequest, actor: Actor, import_id: UUID) -> HttpResponseBase:
    actions.cancel(actor, import_id)
    messages.success(request, _("The rows that were still waiting have been discarded."))
    return redirect("console:import", import_id)


def _import(actor: Actor, import_id: UUID) -> Import:
    return members.one(access.imports(actor), pk=import_id)
