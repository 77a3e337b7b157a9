from django.conf import settings
from django.contrib.auth import login, logout
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from accounts.actions import credentials, logins
from accounts.actor import Actor
from audit.vocabulary import Via
from memoryadmin.demo import samples
from memoryadmin.demo.roles import ROLES
from memoryadmin.pages import doors, tenant_prefix
from memoryadmin.signin import second_factor


@require_safe
@never_cache
def choose(request: HttpRequest) -> HttpResponseBase:
    tenant = samples.first_tenant()
    curl = samples.curl_command(tenant, request) if tenant else ""
    return render(request, "demo/choose.html", {"roles": ROLES, "curl": curl, "shell": None})


@require_safe
@never_cache
def sign_in(request: HttpRequest, role: str) -> HttpResponseBase:
    if not settings.DEMO or role not in ROLES:
        raise Http404
    if (tenant := samples.first_tenant()) is None:
        return redirect("demo:home")
    person, via = ROLES[role].cast(tenant), ROLES[role].via
    actor = Actor(tenant, via, person)
    if via == Via.PORTAL or person.login is None:
        doors.begin_portal_session(request, credentials.open_session(actor))
    else:
        logout(request)
        login(request, person.login, settings.AUTHENTICATION_BACKENDS[0])
        logins.note_sign_in(person.login, "demo")
        second_factor.vouched_for(request)
        tenant_prefix.enter(request, tenant.slug)
    return redirect(f"{via}:home" if doors.is_open(actor, via) else "start")
