"""The routes that an app calls by itself, with no person and no cookie."""

from collections.abc import Callable
from functools import wraps

from allauth.core import ratelimit
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from oauth2_provider.oauth2_backends import get_oauthlib_core
from oauthlib.oauth2 import OAuth2Error, UnsupportedGrantTypeError

from accounts.errors import Invalid
from memoryadmin.oauth import clients
from memoryadmin.oauth.authorization import require_our_resource, require_printable

View = Callable[[HttpRequest], HttpResponse]


def _endpoint(view: View) -> View:
    @csrf_exempt
    @never_cache
    @require_POST
    @wraps(view)
    def answer(request: HttpRequest) -> HttpResponse:
        if request.META.get("QUERY_STRING"):  # oauthlib would fail on one that is badly encoded.
            return _error("invalid_request", "Send every parameter in the body.", 400)
        try:
            return view(request)
        except OAuth2Error as error:
            return _error(error.error, error.description, error.status_code)

    return answer


@_endpoint
def register(request: HttpRequest) -> HttpResponse:
    if request.content_type != "application/json":
        return _error("invalid_client_metadata", "Send the metadata as application/json.", 400)
    if not ratelimit.consume(request, action="register_app"):
        return _error("temporarily_unavailable", "Too many registrations. Wait a minute.", 429)
    try:
        return JsonResponse(clients.register(request.body), status=201)
    except Invalid as error:
        what = "redirect_uri" if error.field == "redirect_uris" else "client_metadata"
        return _error(f"invalid_{what}", f"{error.field}: {error}", 400)


@_endpoint
def token(request: HttpRequest) -> HttpResponse:
    require_printable(request)
    if request.POST.get("grant_type") not in clients.GRANT_TYPES:
        raise UnsupportedGrantTypeError(
            f"Send a form with one of: {', '.join(clients.GRANT_TYPES)}."
        )
    require_our_resource(request, request.POST.getlist("resource"))
    _, headers, body, status = get_oauthlib_core().create_token_response(request)
    return HttpResponse(body, status=status, headers={"Content-Type": "application/json"} | headers)


@_endpoint
def revoke(request: HttpRequest) -> HttpResponse:
    require_printable(request)
    _, headers, body, status = get_oauthlib_core().create_revocation_response(request)
    return HttpResponse(body, status=status, headers=headers)


def _error(code: str, description: str, status: int) -> HttpResponse:
    return JsonResponse({"error": code, "error_description": description}, status=status)
