"""Sign-in and permission checks for pages. Every page's view is decorated with `door`.

A door is one audience's pages: the portal, review, the console or compliance.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any, Concatenate
from urllib.parse import urlsplit, urlunsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.forms import BaseForm
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from accounts.access import identity, scopes
from accounts.actor import Actor
from accounts.errors import Conflict, Forbidden, Invalid, NotFound, Unauthenticated
from accounts.models import Credential, Role, User
from audit.vocabulary import Via
from memoryadmin.pages import tenant_prefix
from memoryadmin.signin import second_factor

PORTAL_SESSION = "portal_session"
SHOWN_TO = "shown_to"  # A hidden field from forms/token.html, or part of a download's address.

View = Callable[Concatenate[HttpRequest, Actor, ...], HttpResponseBase]


def door(
    via: Via, *methods: str, signed_out: str = "entrances/signed_out.html"
) -> Callable[[View], Callable[..., HttpResponseBase]]:
    """Make `view(request, actor, ...)` a page behind a door, for GET or the methods given.

    `signed_out` is the template for a visitor to the portal or the review queue with no session.
    """

    def decorate(view: View) -> Callable[..., HttpResponseBase]:
        @never_cache
        @require_http_methods(["GET", *(methods or ["HEAD"])])
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            try:
                if request.method == "GET" and methods == ("POST",):  # By Back, or a bookmark.
                    return redirect(f"{via}:home")
                return _enter(request, via, view, arguments)
            except Unauthenticated:
                return _signed_out(request, via, signed_out)
            except NotFound:
                raise Http404 from None
            except Forbidden as error:
                raise PermissionDenied(str(error)) from None
            except (Conflict, Invalid) as error:
                messages.error(request, str(error))
                return back(request) if request.method == "POST" else redirect(f"{via}:home")

        guarded.methods = methods  # type: ignore[attr-defined]
        return guarded

    return decorate


def actor_at(request: HttpRequest, via: Via) -> Actor:
    """A staff login's person in the address's tenant, or the person whose link opened the session.

    An address with no tenant stands for the login's first in which this door is open.
    """
    if isinstance(request.user, User):
        actors = [Actor(each.tenant, via, each) for each in identity.people_of(request.user)]
    elif session := request.session.get(PORTAL_SESSION):
        actors = [identity.portal_session(session, via)]
    else:
        actors = []
    if not actors:
        raise Unauthenticated("Nobody is signed in.")
    if slug := tenant_prefix.slug_in(request):
        actors = [actor for actor in actors if actor.tenant.slug == slug]
    if not actors:
        raise NotFound("This session is not in that tenant.")
    if len(actors) > 1:
        actors.sort(key=lambda actor: not is_open(actor, via))
    return actors[0]


def is_open(actor: Actor, via: Via) -> bool:
    person = actor.require_person()
    if via == Via.REVIEW:
        return scopes.shared(actor, Role.REVIEWER).exists()
    if via == Via.PORTAL:
        return True
    # A tenant's link opens the portal and the review queue, and no more.
    is_login = actor.credential is None
    return is_login and (person.is_admin if via == Via.CONSOLE else person.is_compliance)


def begin_portal_session(request: HttpRequest, session: Credential) -> None:
    logout(request)
    request.session[PORTAL_SESSION] = str(session.pk)


def back(request: HttpRequest, fallback: str = "start") -> HttpResponseBase:
    """To the page that a form was sent from."""
    return redirect(_sent_from(request) or fallback)


@contextmanager
def errors_on(form: BaseForm) -> Iterator[None]:
    """Show an action's complaint on its form, which keeps what was typed."""
    try:
        yield
    except Invalid as error:
        form.add_error(error.field if error.field in form.fields else None, str(error))
    except Conflict as error:
        form.add_error(None, str(error))


def _enter(request: HttpRequest, via: Via, view: View, arguments: Any) -> HttpResponseBase:
    actor = actor_at(request, via)
    shown_to = request.POST.get(SHOWN_TO, request.GET.get(SHOWN_TO))
    if shown_to not in (None, str(actor.require_person().pk)):
        return render(request, "entrances/someone_else.html", status=409)
    request.actor = actor  # type: ignore[attr-defined]
    if detour := second_factor.detour(request):
        return detour
    if not is_open(actor, via):
        raise PermissionDenied
    if isinstance(request.user, User) and not tenant_prefix.slug_in(request):
        tenant_prefix.enter(request, actor.tenant.slug)
        if request.method == "GET" and request.user.people.count() > 1:
            return redirect(request.get_full_path())
    with timezone.override(_time_zone(request)):
        return view(request, actor, **arguments)


def _signed_out(request: HttpRequest, via: Via, template: str) -> HttpResponseBase:
    """Offer sign-in, and then the page that was asked for or that a form was sent from."""
    if request.user.is_authenticated and not request.user.is_staff:
        logout(request)  # It has no tenant left, and would keep the sign-in form from showing.
    way_back = request.get_full_path()
    if request.method == "POST":
        way_back = _sent_from(request) or "/"
        messages.warning(request, _("Your session had ended, so nothing was changed."))
    if via in (Via.PORTAL, Via.REVIEW) or request.user.is_authenticated:
        return render(request, template, {"next": way_back}, status=403)
    return redirect_to_login(way_back)


def _sent_from(request: HttpRequest) -> str | None:
    url = request.POST.get("next") or request.headers.get("Referer", "")
    is_address = url.startswith(("/", "http://", "https://"))  # Else it is read as a view's name.
    if not (is_address and url_has_allowed_host_and_scheme(url, request.get_host())):
        return None
    parts = urlsplit(url)
    return urlunsplit(("", "", "/" + parts.path.lstrip("/\\"), parts.query, ""))


def _time_zone(request: HttpRequest) -> ZoneInfo:
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(request.COOKIES.get("tz", "UTC"))
    return ZoneInfo("UTC")
