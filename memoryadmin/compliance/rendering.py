"""What every compliance page shares."""

from collections.abc import Iterable
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.actor import Actor
from memoryadmin.compliance.forms import ReasonForm
from memoryadmin.pages.doors import errors_on
from memoryadmin.pages.forms import posted
from oversight.access import requests
from oversight.actions import reading


def show(request: HttpRequest, actor: Actor, template: str, **context: object) -> HttpResponse:
    context["open_count"] = requests.open_requests(actor).count()
    return render(request, f"compliance/{template}.html", context)


def ask_reason(
    request: HttpRequest, actor: Actor, whose: Iterable[UUID | None], *, of: str
) -> ReasonForm:
    """The form that opens a page's text. Once it `is_accepted`, the reading is on the record.

    The reason is posted with each page, so that no session or URL has to hold it.
    """
    form = ReasonForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            reading.record_reading(actor, whose, form.cleaned_data["reason"], of=of)
    return form
