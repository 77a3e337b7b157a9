"""A conversation's mode. Like a pause, a change is on the record and outlives a restore."""

from uuid import UUID

from django.utils.translation import gettext as _

from accounts.access import members
from accounts.actor import Actor
from accounts.errors import Forbidden
from accounts.models import Agent
from accounts.modes import Mode
from audit import chain
from audit.journal import Entry, replays
from audit.vocabulary import Action
from conversations import access
from conversations.models import Conversation


def make_private(actor: Actor, conversation_id: UUID) -> Conversation:
    """From now on nothing of it is kept or read back, whatever its agent asks."""
    actor.require_person()
    with chain.writing(actor):
        conversation = members.one(access.conversations(actor), pk=conversation_id)
        if not conversation.mode_is_persons:
            _set(actor, conversation, Mode.PRIVATE, is_persons=True)
        return conversation


def change(actor: Actor, conversation: Conversation, mode: Mode) -> None:
    """Set the mode that an agent asks for. Call it inside `chain.writing`."""
    if mode == conversation.mode:
        return
    if conversation.mode_is_persons:
        raise Forbidden(_("The person made this conversation private. Start another."))
    _set(actor, conversation, mode, is_persons=False)


def _set(actor: Actor, conversation: Conversation, mode: Mode, *, is_persons: bool) -> None:
    conversation.mode, conversation.mode_is_persons = mode, is_persons
    conversation.revision += 1
    conversation.save()
    key, person = conversation.pk, conversation.person_id
    chain.record(actor, Action.CONVERSATION_CHANGED, target=key, subject=person, mode=mode)
    chain.outlive_restore(
        actor,
        Action.CONVERSATION_CHANGED,
        target=key,
        person=person,
        agent=conversation.agent_id,
        mode=mode,
        is_persons=is_persons,
    )


@replays(Action.CONVERSATION_CHANGED)
def _set_again(tenant_id: UUID, entry: Entry) -> None:
    for agent in Agent.across_tenants.filter(pk=entry["agent"]):
        tenant = agent.tenant
        person = tenant.people.filter(pk=entry["person"]).first()
        if entry["person"] and person is None:
            return
        # The backup may be older than the conversation, which its agent will carry on with.
        conversation, _is_new = tenant.conversations.get_or_create(
            pk=UUID(entry["target"]), defaults={"person": person, "agent": agent}
        )
        mode = Mode(entry["mode"])
        _set(Actor.system(tenant), conversation, mode, is_persons=entry["is_persons"])
