"""The site's root, the page that a portal link opens, and signing out."""

import re

from django.conf import settings
from django.contrib.auth import logout
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import Resolver404, resolve
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.access import identity
from accounts.actions import credentials
from accounts.errors import NotFound, Unauthenticated
from accounts.models import CredentialKind
from audit.vocabulary import Via
from memoryadmin.pages import doors, languages, shell, tenant_prefix
from memoryadmin.pages.branding import brand_of

_PLAIN_ADDRESS = re.compile(r"(?P<path>/portal/[-\w/]*)(\?[!-~]*)?", re.ASCII)


@require_safe
@never_cache
def start(request: HttpRequest) -> HttpResponseBase:
    try:
        actor = doors.actor_at(request, Via.PORTAL)
    except NotFound:
        return redirect("/")
    except Unauthenticated:
        if request.user.is_staff:
            return redirect("admin:index")
        if request.user.is_authenticated:  # With no tenant left. It must be able to sign in anew.
            logout(request)
        if settings.DEMO:
            return redirect("/demo/")
        return render(request, "entrances/signed_out.html")
    if request.user.is_authenticated:
        tenant_prefix.enter(request, actor.tenant.slug)
    return redirect(shell.open_doors(actor)[0].url)


@csrf_exempt  # It must work where cookies are not yet set; the origin is checked instead.
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def link(request: HttpRequest, secret: str) -> HttpResponseBase:
    """A GET uses nothing up, so a mail scanner cannot spend the link."""
    try:
        if request.method != "POST":
            tenant = identity.live_credential(secret, CredentialKind.LINK).tenant
            context = {"tenant": tenant, "brand": brand_of(tenant), "shell": None}
            return render(request, "entrances/link.html", context)
        own_origins = (None, settings.PUBLIC_URL, f"{request.scheme}://{request.get_host()}")
        if request.headers.get("Origin") not in own_origins:
            raise PermissionDenied
        doors.begin_portal_session(request, credentials.use_link(secret))
    except Unauthenticated:
        return render(request, "entrances/link_spent.html", {"shell": None}, status=404)
    page = request.GET.get("next", "")
    response = redirect(page if is_portal_page(page) else "portal:home")
    languages.remember(request, response)
    return response


def is_portal_page(address: str) -> bool:
    """Whether a link may lead there: the path of a page in the portal, with any query."""
    if not (plain := _PLAIN_ADDRESS.fullmatch(address)):
        return False
    try:
        view = resolve(plain["path"]).func
    except Resolver404:
        return False
    return getattr(view, "methods", ()) != ("POST",)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponseBase:
    logout(request)
    return redirect("/")
