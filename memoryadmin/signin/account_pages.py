"""The pages of django-allauth that we offer. Sign-up and changes of address are not among them."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.account import views as account
from allauth.mfa.base import views as mfa
from allauth.mfa.recovery_codes import views as recovery
from allauth.mfa.totp import views as totp
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.urls import URLPattern, path, re_path
from django.views.decorators.cache import never_cache

from memoryadmin.mail import mail_is_delivered
from memoryadmin.signin import second_factor

View = Callable[..., HttpResponseBase]


def _own_login(route: str, view: View, name: str) -> URLPattern:
    """A page about a password or second factor, which a vouched-for session may not touch."""

    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if second_factor.is_vouched_for(request):
            return render(request, "signin/vouched_for.html")
        return view(request, **arguments)

    return path(route, guarded, name=name)


@wraps(account.password_reset)
def _reset_password(request: HttpRequest) -> HttpResponseBase:
    if not mail_is_delivered():
        return render(request, "signin/no_mail.html")
    return account.password_reset(request)


urlpatterns = [
    path("login/", account.login, name="account_login"),
    path("logout/", account.logout, name="account_logout"),
    path("inactive/", account.account_inactive, name="account_inactive"),
    path("2fa/authenticate/", mfa.authenticate, name="mfa_authenticate"),
    path("password/reset/", _reset_password, name="account_reset_password"),
    path("password/reset/done/", account.password_reset_done, name="account_reset_password_done"),
    path(
        "password/reset/key/done/",
        account.password_reset_from_key_done,
        name="account_reset_password_from_key_done",
    ),
    re_path(
        r"^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        account.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    _own_login("password/change/", account.password_change, "account_change_password"),
    _own_login("reauthenticate/", account.reauthenticate, "account_reauthenticate"),
    _own_login("2fa/", mfa.index, "mfa_index"),
    _own_login("2fa/reauthenticate/", mfa.reauthenticate, "mfa_reauthenticate"),
    _own_login("2fa/totp/activate/", totp.activate_totp, "mfa_activate_totp"),
    _own_login("2fa/totp/deactivate/", totp.deactivate_totp, "mfa_deactivate_totp"),
    _own_login("2fa/recovery-codes/", recovery.view_recovery_codes, "mfa_view_recovery_codes"),
    _own_login(
        "2fa/recovery-codes/generate/",
        recovery.generate_recovery_codes,
        "mfa_generate_recovery_codes",
    ),
    _own_login(
        "2fa/recovery-codes/download/",
        recovery.download_recovery_codes,
        "mfa_download_recovery_codes",
    ),
]
