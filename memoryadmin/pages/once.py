"""A form that is sent twice acts once, and both sendings get the same reply.

Django masks the CSRF token afresh for every page, so a POST with the same token, address, fields
and session is a double click or a reload. Forms need nothing added for this.

A redirect is kept for replay, with its cookies. Any other reply is taken for a preview or a form
with errors, and is made again, unless its view wraps it in `final`.

No erasure reaches a kept reply, so it must hold no memory text but what the form itself sent.
"""

import base64
import hashlib
import json
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import TypeVar

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac

from memoryadmin.pages.models import Submission
from memoryadmin.pages.tenant_prefix import Handler

REPLAYED_FOR = timedelta(minutes=10)  # After that, a page says only that it was already sent.
LONGEST_WAIT = timedelta(minutes=1)
POLL_SECONDS = 0.05
EXPIRED = "expired"  # In place of a reply that is too old to replay.

Response = TypeVar("Response", bound=HttpResponseBase)


def final(response: Response) -> Response:
    """Mark a page that reports a change without a redirect, such as one that shows a new key."""
    response.is_final = True  # type: ignore[attr-defined]
    return response


def is_large(request: HttpRequest) -> bool:
    """Only an import's file is this large. It is not read until its sender is known."""
    length = str(request.META.get("CONTENT_LENGTH", ""))
    return length.isdecimal() and int(length) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE


def forget_old() -> None:
    """Drop a reply when it can no longer be replayed, and its key when its session has ended."""
    now = timezone.now()
    oldest = now - timedelta(seconds=settings.SESSION_COOKIE_AGE)
    Submission.objects.filter(created_at__lt=oldest).delete()
    late = Submission.objects.filter(created_at__lt=now - REPLAYED_FOR)
    late.exclude(reply=EXPIRED).update(reply=EXPIRED)


@dataclass(frozen=True)
class Sending:
    """What the browser sent. The server keeps none of it, and needs it to decrypt the reply."""

    form: str
    session: str

    @property
    def key(self) -> str:
        return self._derive("key").hex()

    @property
    def cipher(self) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(self._derive("cipher")))

    def _derive(self, use: str) -> bytes:
        sent = json.dumps([self.form, self.session])
        return salted_hmac(f"pages.once.{use}", sent, algorithm="sha256").digest()


def middleware(respond: Handler) -> Handler:
    def act_once(request: HttpRequest) -> HttpResponseBase:
        if (sending := _sending(request)) is None:
            return respond(request)
        if earlier := _claim(sending):
            return _replay(request, sending, earlier)
        try:
            response = respond(request)
            if response.status_code == 302 or hasattr(response, "is_final"):
                _keep(sending, response)
            return response
        finally:
            Submission.objects.filter(key=sending.key, reply="").delete()

    return act_once


def _sending(request: HttpRequest) -> Sending | None:
    if request.method != "POST" or request.path.startswith(("/api/", "/mcp")) or is_large(request):
        return None
    if len(request.POST.get("csrfmiddlewaretoken", "")) != CSRF_TOKEN_LENGTH:
        return None
    files = []
    for file in request.FILES.values():
        files.append(hashlib.sha256(file.read()).hexdigest())  # type: ignore[union-attr]
        file.seek(0)  # type: ignore[union-attr]
    # A replay skips the CSRF check, so another site must not be able to ask for one.
    origin = request.headers.get("Origin")
    form = json.dumps([origin, request.get_full_path(), sorted(request.POST.lists()), files])
    return Sending(form, request.COOKIES.get(settings.SESSION_COOKIE_NAME, ""))


def _claim(sending: Sending) -> Submission | None:
    """None if this request is to act. Otherwise the earlier submission, once it has ended."""
    while True:
        submission, is_first = Submission.objects.get_or_create(key=sending.key)
        if is_first:
            return None
        if submission.reply or abs(timezone.now() - submission.created_at) > LONGEST_WAIT:
            return submission
        time.sleep(POLL_SECONDS)


def _keep(sending: Sending, response: HttpResponseBase) -> None:
    reply = {
        "headers": dict(response.headers),
        "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
        "content": response.text,  # type: ignore[attr-defined]
    }
    sendings = {sending}
    if cookie := response.cookies.get(settings.SESSION_COOKIE_NAME):
        # A browser may take a reply's new session and still send the form again.
        sendings.add(replace(sending, session=cookie.value))
    for each in sendings:
        encrypted = each.cipher.encrypt(json.dumps(reply).encode()).decode()
        Submission.objects.update_or_create(key=each.key, defaults={"reply": encrypted})


def _replay(request: HttpRequest, sending: Sending, earlier: Submission) -> HttpResponseBase:
    with suppress(InvalidToken):
        reply = json.loads(sending.cipher.decrypt(earlier.reply, ttl=REPLAYED_FOR.seconds))
        response = HttpResponse(reply["content"], headers=reply["headers"])
        if "Location" in response:
            response = HttpResponseRedirect(response["Location"], headers=reply["headers"])
        for cookie in reply["cookies"]:
            response.cookies.load(cookie)
        return response
    return render(request, "entrances/already_sent.html", status=409)
