"""Legal holds. They are placed here because releasing one finishes the erasures that it delayed."""

from uuid import UUID

from django.dispatch import receiver
from django.utils import timezone

from accounts.access.members import one
from accounts.actions.notes import annotate, require_reason
from accounts.actor import Actor
from accounts.models import Hold, Person, Scope, Tenant
from accounts.signals import restriction_lifted
from audit import chain
from audit.vocabulary import Action
from facts.erasure import deleting
from facts.models import Erasure


def place_hold(actor: Actor, subject: Person | Scope | Erasure, *, reason: str) -> Hold:
    """An erased person or scope is named by its receipt, to hold a copy that is still kept."""
    actor.require_compliance()
    require_reason(reason)
    hold = Hold(tenant=actor.tenant)
    if isinstance(subject, Person):
        hold.person_key = subject.key
    elif isinstance(subject, Scope):
        hold.scope_id = subject.pk
    elif subject.action == Action.SCOPE_ERASED:
        hold.scope_id = subject.target
    else:
        hold.person_key = subject.person_key
    with chain.writing(actor):
        begin_hold(actor, hold, reason)
    return hold


def begin_hold(actor: Actor, hold: Hold, reason: str = "") -> None:
    hold.save()
    _record(actor, Action.HOLD_PLACED, hold, reason)
    ids = {"id": hold.pk, "person_key": hold.person_key, "scope_id": hold.scope_id}
    chain.outlive_restore(actor, Action.HOLD_PLACED, hold=ids)


def release_hold(actor: Actor, hold_id: UUID, *, reason: str) -> None:
    actor.require_compliance()
    require_reason(reason)
    with chain.writing(actor):
        end_hold(actor, one(actor.tenant.holds.filter(released_at=None), pk=hold_id), reason)


def end_hold(actor: Actor, hold: Hold, reason: str = "") -> None:
    hold.released_at = timezone.now()
    hold.save()
    _record(actor, Action.HOLD_RELEASED, hold, reason)
    chain.outlive_restore(actor, Action.HOLD_RELEASED, hold=hold.pk)
    drop_released_copies(actor.tenant)
    person = actor.tenant.people.filter(key=hold.person_key)
    subject = actor.tenant.scopes.filter(pk=hold.scope_id) if hold.scope_id else person
    if not subject.exists():
        actor.tenant.notes.filter(event__target=hold.pk).delete()  # They may name what was erased.


@receiver(restriction_lifted)
def drop_released_copies(tenant: Tenant, **signal: object) -> None:
    """Finish the erasures whose copy no hold or restriction keeps any longer."""
    for erasure in tenant.erasures.filter(held_copy__isnull=False):
        if not deleting.must_keep_copy(erasure):
            tenant.notes.filter(event__target=erasure.pk).delete()  # The reasons for reading it.
            erasure.held_parts.all().delete()
            erasure.held_copy = None
            deleting.save_receipt(erasure)


def _record(actor: Actor, action: Action, hold: Hold, reason: str) -> None:
    person = actor.tenant.people.filter(key=hold.person_key).first()
    subject = person.pk if person else None
    event = chain.record(actor, action, target=hold.pk, subject=subject, scope=hold.scope_id)
    annotate(actor, event, reason)
