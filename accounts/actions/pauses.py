from datetime import datetime
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import signals
from accounts.access import members
from accounts.actor import Actor
from accounts.errors import Forbidden, Invalid
from accounts.models import Agent, Pause, Person
from accounts.modes import Mode
from audit import chain
from audit.vocabulary import Action


def pause(
    actor: Actor,
    person: Person,
    mode: Mode,
    *,
    agent: Agent | None = None,
    until: datetime | None = None,
    is_restriction: bool = False,
) -> Pause:
    if not actor.speaks_for(person):
        raise Forbidden(_("Only the person, or the app on their word, can pause their memory."))
    if is_restriction:
        actor.require_request_handler()
    if until and until <= timezone.now():
        raise Invalid("until", _("Choose a time in the future."))
    with chain.writing(actor):
        started = actor.tenant.pauses.create(
            person_key=person.key,
            agent=agent,
            mode=mode,
            until=until,
            is_restriction=is_restriction,
        )
        begin(actor, started)
        return started


def begin(actor: Actor, started: Pause) -> None:
    """Put a saved pause on the record and in the journal."""
    _record(actor, Action.PAUSE_STARTED, started)
    fields = ("id", "person_key", "agent_id", "mode", "until", "is_restriction")
    pause = {name: getattr(started, name) for name in fields}
    chain.outlive_restore(actor, Action.PAUSE_STARTED, pause=pause)


def resume(actor: Actor, pause_id: UUID) -> None:
    with chain.writing(actor):
        ended = members.one(members.pauses(actor), pk=pause_id)
        if ended.is_restriction:
            actor.require_compliance()
        _record(actor, Action.PAUSE_ENDED, ended)
        chain.outlive_restore(actor, Action.PAUSE_ENDED, pause=ended.pk)
        ended.delete()
        if ended.is_restriction:
            signals.restriction_lifted.send(Pause, tenant=actor.tenant)


def _record(actor: Actor, action: Action, pause: Pause) -> None:
    person = actor.tenant.people.filter(key=pause.person_key).first()
    chain.record(
        actor,
        action,
        target=pause.pk,
        subject=person.pk if person else None,
        expires_at=pause.until,
        mode=pause.mode,
        for_agent=pause.agent_id,
        restriction=pause.is_restriction,
    )
