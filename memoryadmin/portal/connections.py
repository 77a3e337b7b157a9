"""Connecting a desktop MCP client to a person's memory, and disconnecting it."""

import json
import shlex
from dataclasses import replace
from urllib.parse import urlencode
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from accounts.access import scopes
from accounts.access.connections import connections
from accounts.access.members import one
from accounts.actions import credentials
from accounts.actor import Actor
from accounts.models import ScopeKind
from audit.vocabulary import Via
from memoryadmin.addresses import public_url
from memoryadmin.pages.doors import door
from memoryadmin.pages.forms import posted
from memoryadmin.pages.once import final
from memoryadmin.portal import forms
from memoryadmin.portal.rendering import show


@door(Via.PORTAL, "GET", "POST")
def connect(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = forms.Connecting(actor, posted(request))
    if not form.is_valid():
        return show(request, actor, "connections", form=form, connections=form.connections)
    agent = form.cleaned_data["agent"]
    issued = credentials.issue_desktop_token(actor, agent, name=form.cleaned_data["name"])
    address, bearer = public_url("/mcp", request), f"Bearer {issued.secret}"
    projects = scopes.shared(replace(actor, agent=agent)).filter(kind=ScopeKind.PROJECT)
    # Not a redirect, which would have to keep the secret somewhere on the way.
    page = show(
        request,
        actor,
        "connected",
        issued=issued,
        address=address,
        settings=_settings(address, bearer),
        command=_command(address, bearer),
        projects=[
            (name, _settings(f"{address}?{urlencode({'scope': name}, safe=':/')}", bearer))
            for name in projects.order_by("name").values_list("name", flat=True)
        ],
    )
    return final(page)


@door(Via.PORTAL, "GET", "POST")
def disconnect(request: HttpRequest, actor: Actor, credential_id: UUID) -> HttpResponseBase:
    found = one(connections(actor), pk=credential_id)
    if request.method == "GET":
        return show(request, actor, "disconnect", connection=found)
    credentials.revoke(actor, found.pk)
    messages.success(request, _("Disconnected. That app can no longer reach your memory."))
    return redirect("portal:connections")


def _settings(address: str, bearer: str) -> str:
    server = {"type": "http", "url": address, "headers": {"Authorization": bearer}}
    return json.dumps({"mcpServers": {"memory": server}}, indent=2)


def _command(address: str, bearer: str) -> str:
    adding = ["claude", "mcp", "add", "--transport", "http", "memory", address]
    return shlex.join([*adding, "--header", f"Authorization: {bearer}"])
