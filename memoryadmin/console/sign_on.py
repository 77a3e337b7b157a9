from django import forms
from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.access.sign_on import configured, required
from accounts.actions import sign_on
from accounts.actor import Actor
from accounts.outbound import MAX_URL
from audit.vocabulary import Via
from memoryadmin.addresses import public_url
from memoryadmin.console.rendering import show
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.forms import posted
from memoryadmin.pages.shown import SettingsForm
from memoryadmin.signin.single_sign_on import callback_url


class ProviderForm(SettingsForm):
    issuer = forms.CharField(
        label=_("Issuer"),
        help_text=_("The provider's address, exactly as its tokens give it."),
        max_length=MAX_URL,
        widget=forms.URLInput,
    )
    client_id = forms.CharField(label=_("Client ID"), max_length=255)
    client_secret = forms.CharField(
        label=_("Client secret"),
        help_text=_("It is never shown again. Left empty, the one saved for this issuer is kept."),
        required=False,
        max_length=1000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    user_claim = forms.CharField(
        label=_("Claim that identifies a person"),
        help_text=_(
            "It must hold the id that your app uses, and people must not be able to edit it."
        ),
        initial="sub",
        max_length=100,
    )
    audience = forms.CharField(
        label=_("Audience for token exchange"),
        help_text=_("An agent that holds a person's token for this audience may act for them."),
        required=False,
        max_length=255,
    )
    admits_new_people = forms.BooleanField(
        label=_("Add people on their first sign-in"),
        help_text=_("Otherwise, only people whom your app has already named can sign in."),
        required=False,
    )


@door(Via.CONSOLE, "GET", "POST")
def edit(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    provider = configured(actor)
    form = ProviderForm(posted(request), initial=model_to_dict(provider) if provider else {})
    if form.is_valid():
        with errors_on(form):
            sign_on.check_issuer(actor, form.cleaned_data["issuer"])
            sign_on.set_provider(actor, **form.cleaned_data)
            done = _("Saved. The issuer answered. Sign in once to test the client's ID and secret.")
            messages.success(request, done)
            return redirect("console:sign-on")
    if request.POST.get("client_secret"):  # Else the next try would be saved without it.
        form.add_error("client_secret", _("Enter it again, as a secret is not sent back to you."))
    return show(
        request,
        "sign_on",
        form=form,
        provider=provider,
        callback_url=callback_url(request, actor.tenant),
        sign_in_url=public_url(reverse("sso", args=[actor.tenant.slug]), request),
    )


@door(Via.CONSOLE, "GET", "POST")
def remove(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    if request.method != "POST":
        return show(request, "sign_on_remove", provider=required(configured(actor)))
    sign_on.remove_provider(actor)
    messages.success(request, _("Single sign-on is off."))
    return redirect("console:sign-on")
