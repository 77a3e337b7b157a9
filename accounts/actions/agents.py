import re
from collections.abc import Mapping, Sequence

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actions.tenants import request_rescan
from accounts.actor import Actor
from accounts.errors import Invalid
from accounts.models import Agent, User
from accounts.policy import tool_fields
from audit import chain
from audit.vocabulary import Action

NAME = re.compile(r"\w[\w.:@-]{0,99}")


def add_agent(actor: Actor, name: str, *, memory: bool) -> Agent:
    actor.require_admin()
    with chain.writing(actor):
        if actor.tenant.agents.filter(name=name).exists():
            raise Invalid("name", _("There is already an agent of this name."))
        return put_agent(actor, name, memory=memory)[0]


def put_agent(
    actor: Actor,
    name: str,
    *,
    memory: bool | None = None,
    tools: Mapping[str, Sequence[str]] | None = None,
    extracts: bool | None = None,
    recall: str | None = None,
) -> tuple[Agent, bool]:
    """Create or change an agent, and say whether it is new. A stopped agent stays stopped."""
    actor.require_admin()
    if not NAME.fullmatch(name):
        raise Invalid("name", _("Use up to 100 letters, digits and . : @ _ - with no spaces."))
    wanted = {"memory": memory, "tools": tools, "extracts": extracts, "recall": recall}
    with chain.writing(actor):
        agent = actor.tenant.agents.filter(name=name).first()
        created = agent is None
        agent = agent or Agent(user=User.objects.create_user(None), tenant=actor.tenant, name=name)
        if tools is not None and tool_fields(agent.tools) - tool_fields(tools):
            request_rescan(actor.tenant, needs_model=False)
        changed = [key for key, new in wanted.items() if new not in (None, getattr(agent, key))]
        for key in changed:
            setattr(agent, key, wanted[key])
        if created or changed:
            agent.save()
            action = Action.AGENT_CREATED if created else Action.AGENT_CHANGED
            chain.record(actor, action, target=agent.pk, changed=changed, memory=agent.memory)
        if "memory" in changed and not agent.memory:
            chain.outlive_restore(actor, Action.AGENT_CHANGED, agent=agent.pk)
        return agent, created


def stop_agent(actor: Actor, agent: Agent) -> None:
    _set_stopped(actor, agent, Action.AGENT_STOPPED)


def restart_agent(actor: Actor, agent: Agent) -> None:
    _set_stopped(actor, agent, Action.AGENT_RESTARTED)


def _set_stopped(actor: Actor, agent: Agent, action: Action) -> None:
    actor.require_admin()
    with chain.writing(actor):
        agent.refresh_from_db(fields=["stopped_at"])
        if bool(agent.stopped_at) == (action == Action.AGENT_STOPPED):
            return
        agent.stopped_at = timezone.now() if action == Action.AGENT_STOPPED else None
        agent.save(update_fields=["stopped_at"])
        chain.record(actor, action, target=agent.pk)
        chain.outlive_restore(actor, action, agent=agent.pk)
