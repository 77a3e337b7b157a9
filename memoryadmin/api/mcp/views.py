import io
import json
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions

from accounts.access import scopes
from accounts.actor import Actor
from accounts.errors import Forbidden, NotFound, Problem
from audit.vocabulary import Via
from memoryadmin.api import problems
from memoryadmin.api.authentication import bearer
from memoryadmin.api.mcp import protocol
from memoryadmin.api.mcp.tools import Connection
from memoryadmin.api.parsing import BoundedJSONParser, Query, name_field
from memoryadmin.oauth import discovery


class AddressQuery(Query):
    scope = name_field(100, required=False)


@csrf_exempt  # No cookie counts here.
@never_cache
def endpoint(request: HttpRequest) -> HttpResponse:
    try:
        _check_origin(request)
        connection = _connect(request)
        if request.method != "POST":
            refusal = problems.problem(405, "Send each message as a POST. There is no stream.")
            refusal["Allow"] = "POST"
            return refusal
        reply = protocol.answer(connection, _message(request), request.headers)
    except protocol.Malformed as error:
        return JsonResponse(error.reply, status=error.status)
    except (Problem, RequestDataTooBig, exceptions.APIException) as error:
        if (problem := problems.handle(error, {"request": request})) is None:
            raise
        if problem.status_code == 401:
            problem["WWW-Authenticate"] = discovery.challenge(request)
        return _as_json_rpc(problem)
    return JsonResponse(reply, safe=False) if reply else HttpResponse(status=202)


def _as_json_rpc(problem: HttpResponse) -> HttpResponse:
    """Clients show the message of a JSON-RPC error, and nothing of any other body."""
    detail = json.loads(problem.content)["detail"]
    problem.content = json.dumps(protocol.error_reply(None, protocol.Code.INVALID_REQUEST, detail))
    problem["Content-Type"] = "application/json"
    return problem


def _check_origin(request: HttpRequest) -> None:
    """Against DNS rebinding. `get_host` has already refused a host that is not ours."""
    ours = (f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS)
    if "Origin" in request.headers and request.headers["Origin"] not in ours:
        raise Forbidden("Pages from another origin may not call this server.")


def _connect(request: HttpRequest) -> Connection:
    actor = bearer(request, Via.MCP)
    actor.require_agent()
    query = AddressQuery(data=request.GET.dict())
    query.is_valid(raise_exception=True)
    name = query.validated_data.get("scope")
    return Connection(_tied(actor, name), name) if name else Connection(actor)


def _tied(actor: Actor, name: str) -> Actor:
    if not scopes.shared(actor).filter(name=name).exists():
        raise NotFound("The address names a scope that is not open to this credential.")
    return replace(actor, projects=(name,))


def _message(request: HttpRequest) -> Any:
    if request.content_type != "application/json":
        raise exceptions.UnsupportedMediaType(request.content_type or "")
    try:
        return BoundedJSONParser().parse(io.BytesIO(request.body))
    except exceptions.ParseError as error:
        raise protocol.Malformed(None, protocol.Code.PARSE_ERROR, str(error.detail)) from None
