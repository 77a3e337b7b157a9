"""Whether the history is whole, and what an outsider needs to check it."""

from datetime import datetime

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from accounts.actor import Actor
from audit import checkpoints
from audit.vocabulary import Via
from memoryadmin.compliance.rendering import show
from memoryadmin.pages.doors import door
from memoryadmin.pages.downloads import attachment
from oversight.access import verification

LONGEST_CHECKED_HERE = 50_000  # A longer chain would outlast a request.


@door(Via.COMPLIANCE, "GET", "POST")
def overview(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    chain, latest = actor.tenant.chain, checkpoints.latest(actor.tenant.pk)
    can_check = chain.length <= LONGEST_CHECKED_HERE
    return show(
        request,
        actor,
        "integrity",
        chain=chain,
        slug=actor.tenant.slug,
        can_check=can_check,
        report=verification.verify_own(actor) if can_check and request.method == "POST" else None,
        latest=latest,
        signed_at=latest and datetime.fromisoformat(latest["at"]),
        key_id=checkpoints.signer().key_id,
    )


@door(Via.COMPLIANCE, "POST")
def sign(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    checkpoints.sign(actor.tenant.pk)
    messages.success(request, _("The history is signed as it stands."))
    return redirect("compliance:integrity")


@door(Via.COMPLIANCE)
def download_checkpoints(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    checkpoints.sign(actor.tenant.pk)
    lines = checkpoints.path(actor.tenant.pk).read_bytes()
    return attachment(lines, f"{actor.tenant.slug}-checkpoints.jsonl", "application/jsonl")


@door(Via.COMPLIANCE)
def download_key(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    key = checkpoints.signer().public_file.read_bytes()
    return attachment(key, "memoryadmin.pub", "application/x-pem-file")
