"""A browser's trip to a tenant's OpenID provider and back."""

import json
from dataclasses import asdict

from allauth.decorators import rate_limit
from django.conf import settings
from django.contrib import auth
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_safe

from accounts import encryption, openid
from accounts.access.sign_on import offered_by
from accounts.actions import logins, sign_on
from accounts.errors import Forbidden, Problem
from accounts.models import Provider, Tenant, User
from memoryadmin.addresses import public_url
from memoryadmin.pages import doors
from memoryadmin.signin import second_factor
from memoryadmin.signin.forms import OrganisationForm

PENDING = "pending_sign_on"


@require_safe
@never_cache
def choose(request: HttpRequest) -> HttpResponseBase:
    form = OrganisationForm(request.GET if "slug" in request.GET else None)
    way_back = _way_back(request)
    if form.is_valid():
        if offered_by(form.cleaned_data["slug"]):
            query = {"next": way_back} if way_back else None
            return redirect(reverse("sso", args=[form.cleaned_data["slug"]], query=query))
        form.add_error("slug", _("No organisation of this name uses single sign-on here."))
    return render(request, "signin/choose.html", {"form": form, "next": way_back, "shell": None})


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@rate_limit(action="sign_on")
def begin(request: HttpRequest, slug: str) -> HttpResponseBase:
    provider = _provider(slug)
    if request.method == "POST":
        return depart(request, provider)
    context = {"tenant": provider.tenant, "next": _way_back(request), "shell": None}
    return render(request, "signin/begin.html", context)


def depart(request: HttpRequest, provider: Provider, *, invitation: str = "") -> HttpResponseBase:
    challenge = openid.Challenge(callback_url(request, provider.tenant))
    way_back = _way_back(request)
    try:
        url = openid.authorization_url(provider, challenge)
    except openid.ProviderUnavailable as error:
        return _failed(request, provider, error, invitation, way_back)
    pending = {"challenge": asdict(challenge), "invitation": invitation, "next": way_back}
    request.session[PENDING] = [str(provider.pk), encryption.encrypt(json.dumps(pending))]
    return redirect(url)


@require_GET
@never_cache
def callback(request: HttpRequest, slug: str) -> HttpResponseBase:
    """Each tenant has its own, so a code from one provider is never sent to another."""
    provider = _provider(slug)
    invitation = way_back = ""
    try:
        challenge, invitation, way_back = _resume(request, provider)
        if "code" not in request.GET or request.GET.get("iss", provider.issuer) != provider.issuer:
            raise Forbidden(_("Your organisation's provider did not confirm who you are."))
        claims = openid.redeem(provider, challenge, request.GET["code"])
        if invitation:
            _sign_in(request, sign_on.accept_invitation(provider, claims, invitation))
        elif login := sign_on.staff_login(provider, claims):
            _sign_in(request, login)
        else:
            doors.begin_portal_session(request, sign_on.open_session(provider, claims))
            return redirect(way_back or "portal:home")
    except Problem as error:
        return _failed(request, provider, error, invitation, way_back)
    return redirect(way_back or "start")


def callback_url(request: HttpRequest, tenant: Tenant) -> str:
    return public_url(reverse("sso-callback", args=[tenant.slug]), request)


def _resume(request: HttpRequest, provider: Provider) -> tuple[openid.Challenge, str, str]:
    """The sign-in that this browser began with this provider. It can be resumed once."""
    not_ours = Forbidden(_("This sign-in was not begun in this browser, or is over."))
    provider_id, encrypted = request.session.pop(PENDING, (None, ""))
    if provider_id != str(provider.pk):
        raise not_ours
    pending = json.loads(encryption.decrypt(encrypted))
    challenge = openid.Challenge(**pending["challenge"])
    if not constant_time_compare(request.GET.get("state", ""), challenge.state):
        raise not_ours
    return challenge, pending["invitation"], pending.get("next", "")


def _way_back(request: HttpRequest) -> str:
    """The page of ours that sent the visitor to sign in, if any."""
    path = request.GET.get("next", "")
    return path if path.startswith("/") and url_has_allowed_host_and_scheme(path, None) else ""


def _sign_in(request: HttpRequest, login: User) -> None:
    auth.logout(request)
    auth.login(request, login, settings.AUTHENTICATION_BACKENDS[0])
    second_factor.vouched_for(request)
    logins.note_sign_in(login, "openid")


def _provider(slug: str) -> Provider:
    if provider := offered_by(slug):
        return provider
    raise Http404


def _failed(
    request: HttpRequest, provider: Provider, error: Problem, invitation: str, way_back: str
) -> HttpResponseBase:
    context = {
        "tenant": provider.tenant,
        "problem": str(error),
        "invitation": invitation,
        "next": way_back,
        "shell": None,
    }
    status = 502 if isinstance(error, openid.ProviderUnavailable) else 403
    return render(request, "signin/begin.html", context, status=status)
