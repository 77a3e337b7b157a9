"""What every compliance page shares."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from accounts.actor import Actor
from memoryadmin.compliance.forms import Reason
from memoryadmin.pages.doors import errors_on
from memoryadmin.pages.forms import posted
from oversight.access import requests
from oversight.actions import reading

PAGE_SIZE = 25


def show(request: HttpRequest, actor: Actor, template: str, **context: object) -> HttpResponse:
    context["open_count"] = requests.open_requests(actor).count()
    return render(request, f"compliance/{template}.html", context)


def paged(request: HttpRequest, rows: QuerySet[Any]) -> Page[Any]:
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))


def ask_reason(
    request: HttpRequest, actor: Actor, whose: Iterable[UUID | None], *, of: str
) -> Reason:
    """The form that opens a page's text. Once it `is_accepted`, the reading is on the record.

    The reason is posted with each page, so that no session or URL has to hold it.
    """
    form = Reason(posted(request))
    if form.is_valid():
        with errors_on(form):
            reading.record_reading(actor, whose, form.cleaned_data["reason"], of=of)
    return form


def attachment(content: bytes | str, filename: str, content_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=filename)
    return HttpResponse(
        content, content_type=content_type, headers={"Content-Disposition": disposition}
    )
