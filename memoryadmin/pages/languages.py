"""Which language a person is spoken to in. Staff pages and the API's errors are always English."""

import re
from contextlib import suppress

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils import translation
from django.utils.cache import patch_vary_headers

from memoryadmin.pages.tenant_prefix import Handler, without_prefix

_PORTAL = re.compile(r"/(portal(/.*)?|link/.*|sign-out)?", re.DOTALL)


def middleware(respond: Handler) -> Handler:
    def translate_portal(request: HttpRequest) -> HttpResponseBase:
        if not is_portal(request):
            return respond(request)
        if request.path_info.startswith("/link/"):  # Each link chooses anew.
            request.COOKIES.pop(settings.LANGUAGE_COOKIE_NAME, None)
        with translation.override(language := of_request(request)):
            response = respond(request)
        response["Content-Language"] = language
        patch_vary_headers(response, ["Accept-Language"])
        return response

    return translate_portal


def is_portal(request: HttpRequest) -> bool:
    """Whether this is a page of the portal, or a way in or out of it."""
    return bool(_PORTAL.fullmatch(without_prefix(request.path_info)))


def of_request(request: HttpRequest) -> str:
    """By the `locale` in the address, else that of the last link, else Accept-Language."""
    return _named_in(request) or translation.get_language_from_request(request)


def remember(request: HttpRequest, response: HttpResponseBase) -> None:
    """Keep a link's language for the pages that follow, including those after signing out."""
    if language := _named_in(request):
        response.set_cookie(
            settings.LANGUAGE_COOKIE_NAME,
            language,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    else:
        response.delete_cookie(settings.LANGUAGE_COOKIE_NAME)


def _named_in(request: HttpRequest) -> str | None:
    # Not `request.GET`, which raises on an address with too many fields.
    if match := re.search(r"(?:^|&)locale=([-\w]{2,35})", request.META.get("QUERY_STRING", "")):
        with suppress(LookupError):
            return translation.get_supported_language_variant(translation.to_language(match[1]))
    return None
