"""The only way to get a staff login."""

from allauth.account.utils import perform_login
from allauth.decorators import rate_limit
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from accounts.access import identity, sign_on
from accounts.actions import credentials, logins
from accounts.errors import Conflict, Unauthenticated
from accounts.models import CredentialKind, Provider, User
from memoryadmin.pages import doors, tenant_prefix
from memoryadmin.signin import second_factor, single_sign_on
from memoryadmin.signin.forms import NewLoginForm


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@sensitive_post_parameters()
def invitation(request: HttpRequest, secret: str) -> HttpResponseBase:
    """A GET uses nothing up, so a mail scanner cannot spend the invitation."""
    try:
        invited = identity.live_credential(secret, CredentialKind.INVITATION)
        provider = sign_on.offered_by(invited.tenant.slug)
        form = NewLoginForm(request.POST if request.POST.get("with") == "new" else None)
        if request.method == "POST" and (response := _accept(request, secret, form, provider)):
            return response
    except Unauthenticated:
        return render(request, "signin/invitation_spent.html", {"shell": None}, status=404)
    context = {
        "tenant": invited.tenant,
        "invited": invited.person,
        "form": form,
        "login": _password_login(request),
        "has_provider": provider is not None,
        "shell": None,
    }
    return render(request, "signin/invitation.html", context)


@rate_limit(action="invitation")
def _accept(
    request: HttpRequest, secret: str, form: NewLoginForm, provider: Provider | None
) -> HttpResponseBase | None:
    match request.POST.get("with"):
        case "new" if form.is_valid():
            return _as_new_login(request, secret, form)
        case "current" if login := _password_login(request):
            return second_factor.detour(request) or _as_current_login(request, secret, login)
        case "existing":
            logout(request)
            return redirect_to_login(request.path)
        case "provider" if provider:
            return single_sign_on.depart(request, provider, invitation=secret)
    return None


def _as_new_login(request: HttpRequest, secret: str, form: NewLoginForm) -> HttpResponseBase | None:
    with doors.errors_on(form):
        fields = form.cleaned_data
        person = logins.join_as_new(secret, fields["email"], fields["password"])
        logout(request)
        return perform_login(request, person.login, redirect_url=reverse("start"))
    return None


def _as_current_login(request: HttpRequest, secret: str, login: User) -> HttpResponseBase:
    try:
        person = credentials.accept_invitation(secret, login)
    except Conflict as error:
        messages.error(request, str(error))
        return redirect(request.path)
    return redirect(tenant_prefix.address_in(person.tenant))


def _password_login(request: HttpRequest) -> User | None:
    """Only a login that proved itself to us may join a tenant: not one that a provider opened."""
    if isinstance(request.user, User) and not second_factor.is_vouched_for(request):
        return request.user
    return None
