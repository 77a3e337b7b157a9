"""The page on which a person lets an app use their memory: OAuth's authorization endpoint."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from oauthlib.oauth2 import InvalidClientIdError, OAuth2Error

from accounts.access import identity, scopes
from accounts.access.oauth import has_agreed
from accounts.actions import oauth
from accounts.actor import Actor
from accounts.models import User
from audit.vocabulary import Via
from memoryadmin.oauth import authorization
from memoryadmin.pages.doors import door
from memoryadmin.pages.forms import offer, posted
from memoryadmin.pages.once import final
from memoryadmin.pages.tenant_prefix import address_in
from memoryadmin.portal.forms import AssistantField, AssistantForm


class AgreementForm(AssistantForm):
    needs_memory = True

    agent: forms.Field = AssistantField(label=_("Whose memory should it use?"), empty_label=None)

    def __init__(self, actor: Actor, project: str | None, *args: Any) -> None:
        super().__init__(actor, *args)
        if project:  # With any other assistant, the app would connect and then get only 404s.
            able = [
                agent.pk
                for agent in self.assistants
                if scopes.shared(replace(actor, agent=agent)).filter(name=project).exists()
            ]
            self.assistants = self.assistants.filter(pk__in=able)
            offer(self.fields["agent"], self.assistants)


@door(Via.PORTAL, "GET", "POST", signed_out="portal/consent_signed_out.html")
def authorize(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    try:
        asked = authorization.read(request)
    except OAuth2Error as error:
        # It is shown, not sent back: anyone can register an address to be redirected to.
        context = {"error": error, "is_unknown": isinstance(error, InvalidClientIdError)}
        return render(request, "portal/consent_refused.html", context, status=400)
    if has_agreed(actor, asked.code_challenge):
        return render(request, "portal/consent_answered.html", {"asked": asked})
    if "decline" in request.POST:
        return _to_app(request, asked.reply(error="access_denied"), asked=asked)
    form = AgreementForm(actor, asked.project, posted(request))
    if not form.is_valid():
        page = {"asked": asked, "form": form, "elsewhere": _other_organisations(request, actor)}
        return render(request, "portal/consent.html", page)
    code = oauth.agree(
        actor,
        form.cleaned_data["agent"],
        asked.application,
        redirect_uri=asked.redirect_uri,
        code_challenge=asked.code_challenge,
    )
    return _to_app(request, asked.reply(code=code), asked=asked, agreed=True)


def _to_app(request: HttpRequest, address: str, **context: Any) -> HttpResponse:
    """A page that moves on by itself, rather than a redirect.

    Browsers hold a form's redirect to the CSP's `form-action`. And when an app's own scheme
    opens the app, the tab stays where it is, so it should say what happened.
    """
    response = render(request, "portal/consent_returning.html", {"address": address, **context})
    response["Refresh"] = f"0; url={address}"
    return final(response)


def _other_organisations(request: HttpRequest, actor: Actor) -> list[tuple[str, str]]:
    """This same request in each of a staff login's other tenants."""
    people = identity.people_of(request.user) if isinstance(request.user, User) else []
    return [
        (person.tenant.name, address_in(person.tenant, request.get_full_path()))
        for person in people
        if person.tenant != actor.tenant
    ]
