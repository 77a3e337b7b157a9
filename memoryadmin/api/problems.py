"""Errors as RFC 9457 problems."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpResponse, JsonResponse
from rest_framework import exceptions

from accounts import errors
from facts.reader import RETRY_SECONDS

_STATUSES = {
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
}


def problem(status: int, detail: str, **extra: Any) -> JsonResponse:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status}
    response = JsonResponse(
        body | {"detail": detail, **extra}, status=status, content_type="application/problem+json"
    )
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


def come_back(response: HttpResponse, seconds: int) -> HttpResponse:
    response["Retry-After"] = str(seconds)
    return response


def handle(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    match error:
        case errors.Invalid():
            return _invalid([(error.field, str(error))])
        case exceptions.ValidationError():
            return _invalid(list(complaints(error.detail)))
        case RequestDataTooBig():
            return problem(413, f"The body is over {settings.DATA_UPLOAD_MAX_MEMORY_SIZE} bytes.")
        case errors.Stale() if "If-Match" in context["request"].headers:
            return problem(412, str(error))
        case errors.Unavailable():
            return come_back(problem(503, str(error)), RETRY_SECONDS)
        case errors.Problem():
            [status] = [code for kind, code in _STATUSES.items() if isinstance(error, kind)]
            return problem(status, str(error))
        case exceptions.APIException():
            response = problem(error.status_code, str(error.detail))
            wait = getattr(error, "wait", None)
            return come_back(response, wait) if wait else response
    return None


def complaints(detail: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """A serializer's nested errors, as (dotted field, message)."""
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from complaints(inner, path if key == "non_field_errors" else (*path, str(key)))
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            yield from complaints(inner, (*path, str(index)) if isinstance(inner, dict) else path)
    else:
        yield ".".join(path) or "body", str(detail)


def _invalid(found: list[tuple[str, str]]) -> HttpResponse:
    found = found[:20]
    return problem(
        400,
        " ".join(f"{field}: {message}" for field, message in found),
        errors=[{"field": field, "message": message} for field, message in found],
    )
