"""The tenant in a staff page's address, as in /t/acme/console/, so that tabs are independent.

The prefix is Django's script prefix: it is taken off before routing, and `reverse` puts it back.
"""

import re
from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.urls import set_script_prefix

from accounts.models import Tenant

_PREFIXED = re.compile(r"/t/(?P<slug>[-\w]+)(?P<rest>/(?!api/|mcp).*)", re.ASCII | re.DOTALL)
_SLUG = "memoryadmin.tenant_in_address"

Handler = Callable[[HttpRequest], HttpResponseBase]


def middleware(respond: Handler) -> Handler:
    def strip_prefix(request: HttpRequest) -> HttpResponseBase:
        if match := _PREFIXED.fullmatch(request.path_info):
            request.path_info = match["rest"]
            enter(request, match["slug"])
        try:
            return respond(request)
        finally:
            set_script_prefix("/")

    return strip_prefix


def enter(request: HttpRequest, slug: str) -> None:
    """Put the tenant in every address that is made for the rest of this request."""
    request.META[_SLUG] = slug
    request.path = f"/t/{slug}{request.path_info}"
    set_script_prefix(f"/t/{slug}/")


def slug_in(request: HttpRequest) -> str | None:
    return request.META.get(_SLUG)


def address_in(tenant: Tenant, path: str = "/") -> str:
    return f"/t/{tenant.slug}{without_prefix(path)}"


def without_prefix(path: str) -> str:
    return re.sub(r"^/t/[^/]+/", "/", path)
