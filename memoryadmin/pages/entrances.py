"""Ways in and out that belong to no one door."""

from django.conf import settings
from django.contrib.auth import logout
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.access import identity
from accounts.actions import credentials
from accounts.errors import NotFound, Unauthenticated
from accounts.models import CredentialKind
from audit.vocabulary import Via
from memoryadmin.pages import doors, shell, tenant_prefix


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
            return render(request, "entrances/link.html", {"tenant": tenant, "shell": None})
        own_origins = (None, settings.PUBLIC_URL, f"{request.scheme}://{request.get_host()}")
        if request.headers.get("Origin") not in own_origins:
            raise PermissionDenied
        doors.begin_portal_session(request, credentials.use_link(secret))
    except Unauthenticated:
        return render(request, "entrances/link_spent.html", {"shell": None}, status=404)
    return redirect("portal:home")


@require_POST
def sign_out(request: HttpRequest) -> HttpResponseBase:
    logout(request)
    return redirect("/")
