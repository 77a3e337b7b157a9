from datetime import datetime, timedelta
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from accounts.access import directory, members
from accounts.actions import agents
from accounts.actor import Actor
from accounts.models import Agent
from audit.vocabulary import Via
from facts.access import activity
from facts.actions.rollback import Effect, roll_back
from memoryadmin.console.fields import ToolsField
from memoryadmin.console.overview import DEFAULT_PERIOD, Charts
from memoryadmin.console.rendering import show
from memoryadmin.pages import shown
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.forms import posted
from memoryadmin.pages.once import final
from memoryadmin.pages.paging import paged
from memoryadmin.pages.shown import SettingsForm

EFFECTS = {
    Effect.RETIRED: _("Facts that it added: retired"),
    Effect.REVERTED: _("Facts that it changed: put back as they were"),
    Effect.RESTORED: _("Facts that it retired or pushed out: brought back"),
    Effect.DROPPED: _("Its waiting proposals: dropped"),
    Effect.UNSAFE: _("Earlier wording that the gate now refuses: out of use"),
    Effect.DISPLACED: _("Facts whose place has been taken: out of use"),
    Effect.LEFT: _("Changed by someone else since, or restricted: left alone"),
}


class NewAgentForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        max_length=100,
        help_text=_("As your code will call it, such as “support”. It cannot be changed."),
    )
    memory = forms.BooleanField(
        label=_("Switch memory on"),
        required=False,
        initial=True,
        help_text=_("While it is off, the agent neither recalls nor learns."),
    )


class AgentSettingsForm(SettingsForm):
    memory = forms.BooleanField(
        label=_("Memory is on"),
        required=False,
        help_text=_("While it is off, the agent neither recalls nor learns. Nothing is erased."),
    )
    extracts = forms.BooleanField(
        label=_("Propose facts from its conversations"),
        required=False,
        help_text=_("Lasting things that people say in its turns go through the gate."),
    )
    recall = forms.TypedChoiceField(
        label=_("What a recall gives"),
        choices=Agent.Recall,
        required=False,
        empty_value=None,
        help_text=_("With everything, fewer facts are missed and prompts are longer."),
    )
    tools = ToolsField(label=_("Allowed tools"))


class RollbackForm(forms.Form):
    since = forms.DateTimeField(
        label=_("Undo everything since"),
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
    )

    def clean_since(self) -> datetime:
        since = self.cleaned_data["since"]
        if not timezone.now() - timedelta(days=36500) < since <= timezone.now():
            raise ValidationError(_("Choose a time in the past."))
        return since


@door(Via.CONSOLE)
def index(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return show(request, "agents", page=paged(request, activity.agents_with_counts(actor)))


@door(Via.CONSOLE, "GET", "POST")
def new(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = NewAgentForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            agent = agents.add_agent(actor, **form.cleaned_data)
            messages.success(request, _("Agent added."))
            if not activity.has_recalled(actor):
                return redirect("console:start")
            return redirect("console:agent", agent.pk)
    return show(request, "agent_new", form=form)


@door(Via.CONSOLE, "GET", "POST")
def detail(request: HttpRequest, actor: Actor, agent_id: UUID) -> HttpResponseBase:
    agent = _agent(actor, agent_id)
    form = AgentSettingsForm(posted(request), initial=vars(agent))
    if form.is_valid():
        agents.put_agent(actor, agent.name, **form.cleaned_data)
        messages.success(request, _("Settings saved."))
        return redirect("console:agent", agent.pk)
    return show(
        request,
        "agent",
        agent=agent,
        form=form,
        charts=Charts(activity.activity(actor, DEFAULT_PERIOD, agent)),
        keys=directory.keys(actor).filter(agent=agent, revoked_at=None),
        memberships=directory.memberships(actor, agent.pk),
    )


@door(Via.CONSOLE, "POST")
def stop(request: HttpRequest, actor: Actor, agent_id: UUID) -> HttpResponseBase:
    agents.stop_agent(actor, _agent(actor, agent_id))
    undo = reverse("console:agent-restart", args=[agent_id])
    messages.success(request, _("Agent stopped."), extra_tags=f"undo:{undo}")
    return redirect("console:agent", agent_id)


@door(Via.CONSOLE, "POST")
def restart(request: HttpRequest, actor: Actor, agent_id: UUID) -> HttpResponseBase:
    agents.restart_agent(actor, _agent(actor, agent_id))
    messages.success(request, _("Agent restarted."))
    return redirect("console:agent", agent_id)


@door(Via.CONSOLE, "GET", "POST")
def rollback(request: HttpRequest, actor: Actor, agent_id: UUID) -> HttpResponseBase:
    """A GET with a time previews. A POST does it, if its time is the one that was previewed."""
    agent, is_done = _agent(actor, agent_id), request.method == "POST"
    typed = request.POST.get("since", "")
    if "preview" in request.POST or shown.values(request.POST).get("since", typed) != typed:
        if "preview" not in request.POST:
            messages.warning(request, _("You changed the time, so nothing was done. Check this."))
        return redirect(f"{request.path}?{urlencode({'since': typed})}")
    yesterday = timezone.now() - timedelta(days=1)
    form = RollbackForm(
        request.POST if is_done else request.GET or None, initial={"since": yesterday}
    )
    if not form.is_valid():
        return show(request, "rollback", agent=agent, form=form)
    since = form.cleaned_data["since"]
    counts = roll_back(actor, agent, since, preview=not is_done)
    page = show(
        request,
        "rolled_back" if is_done else "rollback",
        agent=agent,
        form=form,
        since=since,
        effects=[(label, counts[effect]) for effect, label in EFFECTS.items() if counts[effect]],
        changes_something=counts.total() > counts[Effect.LEFT],
    )
    return final(page) if is_done else page


def _agent(actor: Actor, agent_id: UUID) -> Agent:
    return members.one(members.agents(actor), pk=agent_id)
