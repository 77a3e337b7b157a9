"""The outermost middleware: every request gets an id, a log line and a count."""

import logging
import re
import secrets
import sys
import time
from collections.abc import Callable

from django.conf import settings
from django.core.signals import got_request_exception
from django.dispatch import receiver
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from memoryadmin import home
from memoryadmin.api.authentication import TENANT
from memoryadmin.operations import logs, metrics

logger = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponseBase]

_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
_POLLED = {"/healthz", "/readyz", "/metrics"}
_PROXY_ID = re.compile(r"[0-9a-f-]{32,36}")
_ERROR = "memoryadmin.error"


def observe(respond: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        began, request_id = time.perf_counter(), _id_of(request)
        token = logs.request_id.set(request_id)
        try:
            home.follow_secret()
            response = respond(request)
            response["X-Request-ID"] = request_id
            _note(request, response.status_code, time.perf_counter() - began)
            return response
        finally:
            logs.request_id.reset(token)

    return middleware


@receiver(got_request_exception)
def _keep_error(request: HttpRequest, **signal: object) -> None:
    request.META[_ERROR] = sys.exception()


def _id_of(request: HttpRequest) -> str:
    given = request.META.get("HTTP_X_REQUEST_ID", "")
    is_from_proxy = settings.ALLAUTH_TRUSTED_PROXY_COUNT and _PROXY_ID.fullmatch(given)
    return given if is_from_proxy else secrets.token_hex(16)


def _note(request: HttpRequest, status: int, seconds: float) -> None:
    # The pattern, never the path, which can hold a link's secret or a conversation's name.
    route = f"/{request.resolver_match.route}" if request.resolver_match else ""
    method = request.method if request.method in _METHODS else "other"
    metrics.count_request(method, route, status, seconds)
    if status == 200 and route in _POLLED:
        return
    fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
    if tenant := request.META.get(TENANT):
        fields["tenant"] = str(tenant)
    logger.log(
        logging.ERROR if status >= 500 else logging.INFO,
        "request",
        extra={"fields": fields},
        exc_info=request.META.pop(_ERROR, None),
    )
