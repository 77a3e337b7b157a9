"""Erasing a shared fact: what would go, and then the receipt."""

from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from accounts.actor import Actor
from audit.vocabulary import Via
from facts.access import curation
from facts.erasure.erase import erase_fact, erase_facts
from memoryadmin.pages import shown
from memoryadmin.pages.doors import door
from memoryadmin.pages.receipts import removed
from memoryadmin.review.rendering import show


@door(Via.REVIEW, "GET", "POST")
def erase(request: HttpRequest, actor: Actor, fact_id: UUID) -> HttpResponseBase:
    fact = curation.managed_fact(actor, fact_id)
    if request.method == "POST":
        return redirect("review:receipt", erase_facts(actor, {fact_id: shown.version(request)}).pk)
    preview = erase_fact(actor, fact_id, preview=True)
    return show(request, actor, "erase", fact=fact, erasure=preview, removed=removed(preview))


@door(Via.REVIEW)
def receipt(request: HttpRequest, actor: Actor, receipt_id: UUID) -> HttpResponseBase:
    erasure = curation.receipt(actor, receipt_id)
    return show(request, actor, "receipt", erasure=erasure, removed=removed(erasure))
