"""What every review page shares."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.access import scopes
from accounts.actor import Actor
from accounts.models import Role
from facts.access import curation
from facts.review import queue


def show(request: HttpRequest, actor: Actor, template: str, **context: Any) -> HttpResponse:
    menu = {
        "waiting": queue.waiting(actor).count(),
        "manages": scopes.shared(actor, Role.MANAGER).exists(),
        "to_recheck": curation.to_recheck(actor).count(),
    }
    return render(request, f"review/{template}.html", {"menu": menu, **context})
