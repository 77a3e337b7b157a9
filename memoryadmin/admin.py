"""Django admin, for operators: tenants, staff logins and the operators' own history.

It is a site of its own, so that no library's model appears in it by registering itself.
"""

from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any

from allauth.mfa.models import Authenticator
from django.contrib import admin, messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.access.operators import Operator, history
from accounts.actions import logins, operators
from accounts.errors import Conflict
from accounts.models import Tenant, User
from audit.models import Event
from audit.vocabulary import Action
from memoryadmin.addresses import invitation_url
from memoryadmin.signin import second_factor


class OperatorSite(admin.AdminSite):
    site_header = site_title = _("memoryadmin for operators")
    index_title = _("Tenants and accounts")
    index_template = "signin/operator_home.html"
    site_url = None
    enable_nav_sidebar = False

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        guarded = super().admin_view(view, cacheable)

        def behind_second_factor(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            return second_factor.detour(request) or guarded(request, *args, **kwargs)

        return update_wrapper(behind_second_factor, guarded)

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Django's own form would skip the limits and the second factor."""
        if not request.user.is_authenticated:
            return redirect_to_login(reverse("admin:index"))
        if not self.has_permission(request):
            raise PermissionDenied
        return redirect("admin:index")

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("account_change_password")


site = OperatorSite()
site.disable_action("delete_selected")


class Listing(admin.ModelAdmin[Any]):
    """Any operator may look. Changes go through the real actions, which record them."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Django lets a URL filter by any column of the table, such as a password's hash."""
        return lookup.removesuffix("__exact") in self.list_filter


@admin.register(Tenant, site=site)
class Tenants(Listing):
    list_display = ("slug", "name", "created_at")
    fields = ("slug", "name")
    search_fields = ("slug", "name")
    ordering = ("slug",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return True

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.created = operators.create_tenant_for_its_admin(_operator(request), obj.slug, obj.name)

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        """Django's log would keep the name after the tenant is erased. The chain has the event."""

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> Any:
        url = invitation_url(obj.created.admin_invitation, request)
        context = {"title": _("Tenant created"), "tenant": obj, "invitation_url": url}
        return TemplateResponse(
            request, "signin/tenant_created.html", site.each_context(request) | context
        )


@admin.register(User, site=site)
class Logins(Listing):
    """No password or address can be set here: that would be a way into a tenant."""

    list_display = fields = (
        *("login", "tenants", "is_active", "has_second_factor", "is_staff", "last_login"),
    )
    list_filter = ("is_active", "is_staff")
    search_fields = ("email", "=people__tenant__slug")
    ordering = ("email",)
    actions = ("switch_off", "switch_on", "remove_second_factor")

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        staff = User.objects.filter(Q(email__isnull=False) | Q(provider_login__isnull=False))
        totp = Authenticator.objects.filter(user=OuterRef("pk"), type=Authenticator.Type.TOTP)
        return staff.annotate(has_totp=Exists(totp)).prefetch_related("people__tenant")

    @admin.display(description=_("login"), ordering="email")
    def login(self, login: User) -> str:
        return login.email or str(_("By single sign-on"))

    @admin.display(description=_("tenants"))
    def tenants(self, login: User) -> str:
        return ", ".join(sorted(person.tenant.slug for person in login.people.all()))

    @admin.display(description=_("second factor"), boolean=True)
    def has_second_factor(self, login: Any) -> bool | None:
        return login.has_totp if login.email else None

    @admin.action(description=_("Switch off, in every tenant"))
    def switch_off(self, request: HttpRequest, chosen: QuerySet[User]) -> None:
        self._each(request, chosen, partial(logins.set_active, active=False))

    @admin.action(description=_("Switch on"))
    def switch_on(self, request: HttpRequest, chosen: QuerySet[User]) -> None:
        self._each(request, chosen, partial(logins.set_active, active=True))

    @admin.action(description=_("Remove the second factor, for a lost phone"))
    def remove_second_factor(self, request: HttpRequest, chosen: QuerySet[User]) -> None:
        self._each(request, chosen.exclude(email=None), logins.remove_second_factor)

    def _each(
        self, request: HttpRequest, chosen: QuerySet[User], change: Callable[[Operator, User], None]
    ) -> None:
        changed = 0
        for login in chosen:
            try:
                change(_operator(request), login)
                changed += 1
            except Conflict as error:
                messages.error(request, str(error))
        messages.success(request, _("Logins changed: %(count)d.") % {"count": changed})


@admin.register(Event, site=site)
class History(Listing):
    """The operators' own chain. No tenant's events are here."""

    list_display = ("sequence", "at", "what", "reason", "by", "target")
    fields = (*list_display, "hash")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Event]:
        email = User.objects.filter(pk=OuterRef("person")).values("email")
        return history().annotate(email=Subquery(email))

    @admin.display(description=_("action"))
    def what(self, event: Event) -> str:
        return str(Action(event.action).label)

    @admin.display(description=_("by"))
    def by(self, event: Any) -> str:
        if event.credential:
            return _("Key %(id)s") % {"id": event.credential}
        return str(event.email or event.person or _("The server's command line"))


def _operator(request: HttpRequest) -> Operator:
    assert isinstance(request.user, User)
    return Operator(login=request.user.pk)
