"""What every portal page has: its pause banners, and its count of things waiting."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.access import members
from accounts.actor import Actor
from facts.access import own


def show(request: HttpRequest, actor: Actor, template: str, /, **context: Any) -> HttpResponse:
    frame = {
        "me": actor.require_person().pk,
        "policy": actor.tenant.policy,
        "pauses": members.pauses(actor).order_by("created_at"),
        "waiting_count": own.to_decide(actor).count() + own.to_confirm(actor).count(),
    }
    return render(request, f"portal/{template}.html", frame | context)
