"""Bringing in what another assistant remembers of the person."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from accounts.access import members
from accounts.actor import Actor
from audit.vocabulary import Via
from imports.choosing import Destination
from memoryadmin.pages import importing
from memoryadmin.pages.doors import door
from memoryadmin.pages.forms import posted
from memoryadmin.pages.once import final
from memoryadmin.portal.forms import AssistantField, AssistantForm
from memoryadmin.portal.rendering import show


class MemoryForm(AssistantForm, importing.SourceForm):
    needs_memory = True

    agent = AssistantField(label=_("Which assistant is it for?"), empty_label=None)


@door(Via.PORTAL, "GET", "POST")
def check(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = MemoryForm(actor, posted(request), request.FILES or None)
    if form.is_valid():
        agent = form.cleaned_data["agent"]
        if preview := importing.preview(actor, form, Destination(agent=agent)):
            return show(request, actor, "import_preview", form=form, agent=agent, **preview)
    return show(request, actor, "import", form=form)


@door(Via.PORTAL, "POST")
def keep(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    agent = members.one(MemoryForm(actor).assistants, name=request.POST.get("agent", ""))
    if left_out := importing.keep(request, actor, Destination(agent=agent)):
        return final(show(request, actor, "import_left_out", left_out=left_out))
    return redirect("portal:home")
