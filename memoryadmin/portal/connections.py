"""Connecting a desktop MCP client to a person's memory, and disconnecting it."""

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
from memoryadmin.portal import app_settings, forms
from memoryadmin.portal.rendering import show


@door(Via.PORTAL, "GET", "POST")
def connect(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = forms.ConnectionForm(actor, posted(request))
    shared = scopes.shared(actor).filter(kind=ScopeKind.PROJECT)
    projects = list(shared.order_by("name").values_list("name", flat=True))
    project = request.GET["project"] if request.GET.get("project") in projects else ""
    query = f"?{urlencode({'scope': project}, safe=':/')}" if project else ""
    address = public_url("/mcp", request) + query
    if not form.is_valid():
        return show(
            request,
            actor,
            "connections",
            form=form,
            connections=form.connections,
            projects=projects,
            project=project,
            address=address,
            apps=app_settings.signing_in(address, for_project=bool(project)),
        )
    agent = form.cleaned_data["agent"]
    # Not a redirect, which would have to keep the secret somewhere on the way.
    page = show(
        request,
        actor,
        "connected",
        issued=credentials.issue_desktop_token(actor, agent, name=form.cleaned_data["name"]),
        address=address,
        variable=app_settings.KEY_VARIABLE,
        apps=app_settings.with_key(address),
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
