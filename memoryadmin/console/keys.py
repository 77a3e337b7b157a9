"""App and agent keys. A secret is in one reply, and never in a session or a redirect."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from accounts.access import directory, members
from accounts.actions import credentials
from accounts.actions.credentials import Issued
from accounts.actions.rotation import rotate_key
from accounts.actor import Actor
from audit.vocabulary import Via
from facts.access import activity
from memoryadmin.console.fields import AgentForm, agent_field
from memoryadmin.console.rendering import show
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.forms import posted
from memoryadmin.pages.once import final
from memoryadmin.pages.paging import paged


class KeyForm(AgentForm):
    name = forms.CharField(
        label=_("Name"),
        max_length=100,
        help_text=_("Where it will be used, such as “Production backend”."),
    )
    agent = agent_field(
        label=_("Limit it to one agent"),
        empty_label=_("No: make an app key"),
        help_text=_(
            "An app key is for your backend, and can act for any person: never give it to a "
            "model. An agent key is for a background job, in the scopes granted to that agent."
        ),
    )


class RotationForm(forms.Form):
    old_key = forms.ChoiceField(
        label=_("What should happen to the old key?"),
        widget=forms.RadioSelect,
        initial="keep",
        choices=[
            ("keep", _("It keeps working until I revoke it, so that I can deploy the new one")),
            ("revoke", _("Revoke it now, with all that it issued: it may have leaked")),
        ],
    )


@door(Via.CONSOLE)
def index(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return show(request, "keys", page=paged(request, directory.keys(actor)))


@door(Via.CONSOLE, "GET", "POST")
def new(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = KeyForm(actor, posted(request), initial={"agent": request.GET.get("agent")})
    if not form.is_valid():
        return show(request, "key_new", form=form)
    name, agent = form.cleaned_data["name"], form.cleaned_data["agent"]
    if agent:
        return _show_once(request, actor, credentials.issue_agent_key(actor, agent, name=name))
    return _show_once(request, actor, credentials.issue_app_key(actor, name=name))


@door(Via.CONSOLE, "GET", "POST")
def rotate(request: HttpRequest, actor: Actor, key_id: UUID) -> HttpResponseBase:
    key, form = members.one(directory.keys(actor), pk=key_id), RotationForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            revoke_old = form.cleaned_data["old_key"] == "revoke"
            issued = rotate_key(actor, key.pk, revoke_old=revoke_old)
            return _show_once(request, actor, issued, still_working=None if revoke_old else key)
    return show(request, "key_rotate", key=key, form=form)


@door(Via.CONSOLE, "GET", "POST")
def revoke(request: HttpRequest, actor: Actor, key_id: UUID) -> HttpResponseBase:
    key = members.one(directory.keys(actor), pk=key_id)
    if request.method != "POST":
        return show(request, "key_revoke", key=key)
    credentials.revoke(actor, key.pk)
    messages.success(request, _("Key revoked."))
    return redirect("console:keys")


def _show_once(
    request: HttpRequest, actor: Actor, issued: Issued, **context: object
) -> HttpResponseBase:
    is_set_up = activity.has_recalled(actor)
    return final(show(request, "key_made", issued=issued, is_set_up=is_set_up, **context))
