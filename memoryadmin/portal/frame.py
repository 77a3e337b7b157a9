"""What every portal page has: its pause banners, its count of things waiting, and its paging."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.access import members
from accounts.actor import Actor
from facts.access import own

PAGE_SIZE = 50


def show(request: HttpRequest, actor: Actor, template: str, /, **context: Any) -> HttpResponse:
    frame = {
        "me": actor.require_person().pk,
        "policy": actor.tenant.policy,
        "pauses": members.pauses(actor).order_by("created_at"),
        "waiting_count": own.to_decide(actor).count() + own.to_confirm(actor).count(),
    }
    return render(request, f"portal/{template}.html", frame | context)


def paged(request: HttpRequest, rows: Any, size: int = PAGE_SIZE) -> Page[Any]:
    return Paginator(rows, size).get_page(request.GET.get("page"))
