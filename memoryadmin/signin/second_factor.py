"""A password alone opens nothing."""

from allauth.mfa.adapter import get_adapter
from allauth.mfa.models import Authenticator
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

VOUCHED_LOGIN = "vouched_login"


def detour(request: HttpRequest) -> HttpResponseBase | None:
    """Where a login must go before any door opens to it.

    Having an authenticator is enough: allauth asks for its code at sign-in, and adding one
    ends the login's other sessions.
    """
    if not request.user.is_authenticated or is_vouched_for(request):
        return None
    if get_adapter().is_mfa_enabled(request.user, [Authenticator.Type.TOTP]):
        return None
    return redirect("mfa_activate_totp")


def vouched_for(request: HttpRequest) -> None:
    """Mark a session that no password opened. Call it after `login`."""
    request.session[VOUCHED_LOGIN] = str(request.user.pk)


def is_vouched_for(request: HttpRequest) -> bool:
    return request.session.get(VOUCHED_LOGIN) == str(request.user.pk)
