"""The console's page for single sign-on."""

from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.access.sign_on import configured, required
from accounts.actions import sign_on
from accounts.actor import Actor
from audit.vocabulary import Via
from memoryadmin.addresses import public_url
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.signin.forms import ProviderForm
from memoryadmin.signin.single_sign_on import callback_url


@door(Via.CONSOLE, "GET", "HEAD", "POST")
def edit(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    provider = configured(actor)
    form = ProviderForm(request.POST or None, initial=model_to_dict(provider) if provider else {})
    if form.is_valid():
        with errors_on(form):
            sign_on.check_issuer(actor, form.cleaned_data["issuer"])
            sign_on.set_provider(actor, **form.cleaned_data)
            messages.success(request, _("Saved. The provider answered as it should."))
            return redirect("sso-settings")
    context = {
        "form": form,
        "provider": provider,
        "callback_url": callback_url(request, actor.tenant),
        "sign_in_url": public_url(reverse("sso", args=[actor.tenant.slug]), request),
    }
    return render(request, "signin/provider.html", context)


@door(Via.CONSOLE, "GET", "HEAD", "POST")
def remove(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    if request.method != "POST":
        context = {"provider": required(configured(actor))}
        return render(request, "signin/provider_remove.html", context)
    sign_on.remove_provider(actor)
    messages.success(request, _("Single sign-on is off."))
    return redirect("sso-settings")
