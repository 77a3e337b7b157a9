from django import forms
from django.contrib import messages
from django.core.validators import URLValidator
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from accounts.actions.tenants import describe_tenant
from accounts.actor import Actor
from audit.vocabulary import Via
from memoryadmin.console.rendering import show
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.forms import posted
from memoryadmin.pages.shown import SettingsForm


class TenantForm(SettingsForm):
    name = forms.CharField(
        label=_("Name"), max_length=100, help_text=_("People see it at the top of their portal.")
    )
    app_url = forms.URLField(
        label=_("Your app's address"),
        help_text=_("The portal links to it, as the way back."),
        max_length=200,
        required=False,
        assume_scheme="https",
        validators=[URLValidator(["http", "https"], message=_("Use an http or https address."))],
    )


@door(Via.CONSOLE, "GET", "POST")
def settings(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = TenantForm(posted(request), initial=vars(actor.tenant))
    if form.is_valid():
        with errors_on(form):
            describe_tenant(actor, **form.cleaned_data)
            messages.success(request, _("Settings saved."))
            return redirect("console:settings")
    return show(request, "settings", form=form, tenant=actor.tenant)
