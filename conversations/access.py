"""Every read of conversations and traces."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Agent, Person, Tenant
from accounts.modes import Allowance, Mode, allowance
from conversations import search
from conversations.models import Conversation, Step, Turn, TurnRole, Unsearched
from database.prepared import prepared
from sentences.secrets import REDACTED, redact

_SEARCHABLE = (Mode.NORMAL, Mode.READ_ONLY)
# For this long after a pause, an agent may still be writing down what it heard in it.
CATCHING_UP = timedelta(days=1)


def conversations(actor: Actor) -> QuerySet[Conversation]:
    """An agent's own conversations, or all of a person's. The latest comes first."""
    found = actor.tenant.conversations.filter(_own(actor), active_at__gt=kept_since(actor))
    found = found.filter(unhidden(actor.tenant, actor.person))
    if actor.agent:
        found = found.exclude(mode=Mode.PRIVATE) if allowance(actor).keeps else found.none()
    return found.exclude(name="").select_related("agent").order_by("-active_at")


def turns(actor: Actor, conversation: Conversation) -> QuerySet[Turn]:
    return _turns(actor, conversations(actor).filter(pk=conversation.pk)).order_by("number")


def search_turns(actor: Actor, query: str) -> QuerySet[Turn]:
    """For an agent this is a way of remembering, so it finds nothing said off the record."""
    found = _turns(actor, conversations(actor)).select_related("conversation")
    if actor.agent:
        found = found.filter(is_off_record=False, conversation__mode__in=_SEARCHABLE)
        found = found if allowance(actor).recalls else found.none()
    return search.best_first(found, query)


def steps(actor: Actor) -> QuerySet[Step]:
    """The steps of an agent's own runs, or of every run made for a person."""
    if actor.agent and not allowance(actor).keeps:
        return actor.tenant.steps.none()
    found = actor.tenant.steps.filter(_own(actor), created_at__gt=traced_since(actor))
    return found.filter(unhidden(actor.tenant, actor.person))


def search_steps(actor: Actor, query: str) -> QuerySet[Step]:
    found = steps(actor)
    if actor.agent and not allowance(actor).recalls:
        found = found.none()
    return search.best_first(found, query)


def unhidden(tenant: Tenant, person: Person | None) -> Q:
    """Leaves out the conversations or steps that an erasure has yet to search in the background."""
    until = hidden_until(tenant, person)
    return Q(created_at__gt=until) if until else Q()


def hidden_until(tenant: Tenant, person: Person | None) -> datetime | None:
    return max((before for (before,) in _hidden(tenant, person)), default=None)


def said_off_record(actor: Actor, *, since: datetime | None) -> list[Turn]:
    """What the person told this agent in confidence, or while it was not learning. Latest first."""
    return _off_record(actor.person, actor.require_agent(), since or kept_since(actor))


def said_since_private_pause(actor: Actor) -> list[Turn] | None:
    """The person's open turns since they last spoke in a private pause, the latest first.

    None if they have not done so lately.
    """
    if actor.person is None:
        return None
    paused = _paused_at(actor.person, actor.require_agent(), timezone.now() - CATCHING_UP)
    if not paused:
        return None
    said = _turns(actor, conversations(actor)).filter(role=TurnRole.USER, is_off_record=False)
    later = said.filter(created_at__gt=max(at for (at,) in paused))
    return list(later.order_by("-created_at")[:200])


def kept_since(actor: Actor) -> datetime:
    return timezone.now() - timedelta(days=actor.tenant.policy.conversation_days)


def traced_since(actor: Actor) -> datetime:
    return timezone.now() - timedelta(days=actor.tenant.policy.trace_days)


@dataclass(frozen=True)
class Citation:
    """What the server holds of a conversation and turn that a write names as its source."""

    conversation: Conversation | None = None
    turn: Turn | None = None
    before: Turn | None = None
    is_gone: bool = False  # The turn took place, but was private or has been erased.

    @property
    def modes(self) -> list[str]:
        return [row.mode for row in (self.conversation, self.turn) if row]


def stored(actor: Actor, key: UUID) -> Conversation | None:
    """The row behind one of the actor's private ids, whether or not it may be shown."""
    return next(iter(_conversation(actor.tenant, key)), None)


def citation(actor: Actor, name: str, number: int | None) -> Citation:
    if not (name and actor.agent):
        return Citation()
    conversation = stored(actor, actor.private_id(name))
    if conversation is None or number is None:
        return Citation(conversation)
    unerased = [each for each in (number - 1, number) if each > conversation.erased_through]
    turns = {turn.number: turn for turn in conversation.turns.filter(number__in=unerased)}
    is_gone = number not in turns and number <= conversation.turn_count
    return Citation(conversation, turns.get(number), turns.get(number - 1), is_gone)


def said_before(actor: Actor, name: str, query: str) -> tuple[str, ...]:
    """The person's last two turns before the query, which may itself be posted, oldest first."""
    if not name:
        return ()
    found = _latest_said(actor.tenant, actor.private_id(name), kept_since(actor))
    said = [text for (text,) in found]
    if said and is_the_query(said[0], query):
        del said[0]
    return tuple(reversed(said[:2]))


def is_the_query(said: str, query: str) -> bool:
    said = said.strip()
    return said == query.strip() or (REDACTED in said and said == redact(query).strip())


def allowance_in(actor: Actor, name: str) -> Allowance:
    """What is allowed now, in the named conversation if there is one."""
    if not name:
        return allowance(actor)
    return allowance(actor, *citation(actor, name, None).modes)


@prepared
def _conversation(tenant: Tenant, key: UUID) -> QuerySet[Conversation]:
    return tenant.conversations.filter(pk=key)


@prepared
def _latest_said(tenant: Tenant, key: UUID, since: datetime) -> QuerySet[Turn, Any]:
    turns = tenant.turns.filter(conversation=key, role=TurnRole.USER, created_at__gt=since)
    return turns.order_by("-number").values_list("text")[:3]


@prepared
def _hidden(tenant: Tenant, person: Person | None) -> QuerySet[Unsearched, Any]:
    return tenant.unsearched.filter(person=person, is_hidden=True).values_list("before")


@prepared
def _off_record(person: Person | None, agent: Agent, since: datetime) -> QuerySet[Turn]:
    theirs = Conversation.across_tenants.filter(person=person, agent=agent)
    said = Turn.across_tenants.filter(conversation__in=theirs, is_off_record=True)
    return said.filter(role=TurnRole.USER, created_at__gt=since).order_by("-created_at")[:200]


@prepared
def _paused_at(person: Person, agent: Agent, since: datetime) -> QuerySet[Conversation, Any]:
    return person.conversations.filter(agent=agent, paused_at__gt=since).values_list("paused_at")


def _own(actor: Actor) -> Q:
    if actor.agent:
        return Q(person=actor.person, agent=actor.agent)
    return Q(person=actor.require_person())


def _turns(actor: Actor, among: QuerySet[Conversation]) -> QuerySet[Turn]:
    return actor.tenant.turns.filter(conversation__in=among, created_at__gt=kept_since(actor))
