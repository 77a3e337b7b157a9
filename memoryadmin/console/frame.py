"""What the console's views share."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

PAGE_SIZE = 50


def show(request: HttpRequest, template: str, **context: object) -> HttpResponse:
    return render(request, f"console/{template}.html", context)


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data. A POST binds the form even if it is empty, as one of checkboxes may be."""
    return request.POST if request.method == "POST" else None


def page_of(request: HttpRequest, rows: QuerySet[Any]) -> Page[Any]:
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
