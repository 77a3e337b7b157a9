"""Handling what a person asks for. Each step is an event, from which the receipt is read."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date, timedelta
from typing import Any
from uuid import UUID

from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import identity
from accounts.access.members import one
from accounts.actions import notes, pauses, people
from accounts.actions.notes import require_reason
from accounts.actor import Actor
from accounts.errors import Conflict, Invalid, NotFound
from accounts.models import Person
from accounts.modes import Mode
from audit import chain
from audit.vocabulary import Action
from facts import gate, signals, unlocked
from facts.actions import remember
from facts.drafts import Draft, Outcome, Result
from facts.erasure import erase
from facts.models import Erasure, Fact, ProposalStatus
from oversight.access import requests, subjects
from oversight.access.history import Entry
from oversight.actions import reading
from oversight.models import PersonRequest, RequestKind, RequestOutcome, RequestStep
from oversight.streaming import Rows

EARLIEST = date(2000, 1, 1)


def open_request(
    actor: Actor,
    subject_id: UUID,
    kind: RequestKind,
    received_on: date,
    reason: str = "",
    **fields: Any,
) -> PersonRequest:
    # East of the server it may already be tomorrow.
    latest = timezone.localdate() + timedelta(days=1 if actor.credential else 0)
    if not EARLIEST <= received_on <= latest:
        raise Invalid("received_on", _("Enter the day on which it arrived: today or earlier."))
    with chain.writing(actor):
        subject = subjects.subject(actor, subject_id)
        asked = PersonRequest(
            tenant=actor.tenant, subject=subject.id, kind=kind, received_on=received_on, **fields
        )
        asked.due_on = asked.months_on(PersonRequest.MONTHS)
        asked.save()
        _record(actor, Action.REQUEST_OPENED, asked, kind, reason)
        return asked


def open_request_for(
    actor: Actor,
    user: str,
    kind: RequestKind,
    received_on: date,
    reference: str = "",
    reason: str = "",
) -> PersonRequest:
    """Log a request under the tenant's id for a person, who is added if nobody has had that id."""
    if not reference.isprintable():
        raise Invalid("reference", _("Use one line of visible characters."))
    if reference:  # It will be part of the reason for each read.
        draft = PersonRequest(kind=kind, external_reference=reference)
        notes.refuse_addresses(reference, "reference")
        notes.checked(stated_reason(draft), "reference")
    with chain.writing(actor):
        try:
            subject_id, was_known = subjects.subject_named(actor, user).id, True
        except NotFound:
            subject_id, was_known = people.mention(actor, user).pk, False
        if not actor.tenant.people.filter(pk=subject_id).exists():
            # No later erasure would take an erased person's id out of the reference.
            reference = "" if subjects.names(Person(external_id=user))(reference) else reference
        fields = {"external_reference": reference, "user_was_known": was_known}
        return open_request(actor, subject_id, kind, received_on, reason, **fields)


def extend(actor: Actor, request_id: UUID, reason: str) -> None:
    """Two further months, once."""
    require_reason(reason)
    with chain.writing(actor):
        asked = _open(actor, request_id)
        if asked.is_extended:
            raise Conflict(_("This request has already been extended."))
        asked.due_on = asked.months_on(PersonRequest.EXTENDED_MONTHS)
        asked.save()
        _record(actor, Action.REQUEST_CHANGED, asked, RequestStep.EXTENDED, reason)


def close(actor: Actor, request_id: UUID, outcome: RequestOutcome, reason: str = "") -> None:
    """Only a request on which something was done can be completed without an explanation."""
    with chain.writing(actor):
        asked = _open(actor, request_id)
        done = {entry.event.reason for entry in requests.steps(actor, asked)}
        was_acted_on = done & (set(RequestStep) - {RequestStep.EXTENDED})
        if outcome == RequestOutcome.REFUSED or (
            outcome == RequestOutcome.COMPLETED and not was_acted_on
        ):
            require_reason(reason)
        asked.outcome, asked.closed_at = outcome, timezone.now()
        asked.save()
        _record(actor, Action.REQUEST_CLOSED, asked, outcome, reason)


def make_bundle(actor: Actor, request_id: UUID, shared: Collection[UUID]) -> dict[str, Any]:
    """All that is kept about the person, with the chosen shared facts that name them."""
    asked = _open(actor, request_id, RequestKind.ACCESS)
    person = _person(actor, asked)
    candidates = subjects.shared_facts_naming(actor, person) if shared else []
    chosen = [fact for fact in candidates if fact.pk in shared]
    if len(chosen) < len(set(shared)):
        raise Invalid("shared", _("Choose among the facts that are listed."))
    bundle = subjects.access_bundle(actor, person, chosen)
    counts = {name: rows.count() for name, rows in bundle.items() if isinstance(rows, Rows)}
    counts["shared_facts_naming_them"] = len(bundle["shared_facts_naming_them"])
    with chain.writing(actor):
        reason = stated_reason(asked)
        reading.record_reading(actor, [person.pk], reason, of="bundle", target=asked.pk)
        _record(actor, Action.REQUEST_CHANGED, asked, RequestStep.BUNDLE_MADE, counts=counts)
    return bundle


def read_shared_facts(actor: Actor, request_id: UUID) -> list[Fact]:
    """The shared facts that seem to name the person. They and each author are told of the read."""
    asked = _open(actor, request_id)
    if naming := subjects.shared_facts_for(actor, _person(actor, asked), asked.kind):
        whose = {asked.subject, *(fact.author_id for fact in naming)}
        reading.record_reading(actor, whose, stated_reason(asked), of="facts", target=asked.pk)
    return naming


def read_receipt(actor: Actor, request_id: UUID) -> list[Entry]:
    """A request's steps. Unless they have been erased, the person is told of the read."""
    asked = requests.request(actor, request_id)
    with chain.writing(actor):
        if actor.tenant.people.filter(pk=asked.subject).exists():
            reason = stated_reason(asked)
            reading.record_reading(actor, [asked.subject], reason, of="receipt", target=asked.pk)
    return requests.steps(actor, asked)


def stated_reason(asked: PersonRequest) -> str:
    words = {"kind": asked.get_kind_display(), "reference": asked.reference}
    return _("%(kind)s request %(reference)s") % words


def correct(actor: Actor, request_id: UUID, fact_id: UUID, *, text: str, version: int) -> None:
    """Reword one of the person's facts on their word, through the gate as their own edit is."""
    person = _person(actor, _open(actor, request_id, RequestKind.CORRECTION))
    if not person.is_active:
        raise Conflict(_("This person has been deactivated, so their facts can only be erased."))
    fact = one(subjects.own_facts(actor, person), pk=fact_id)
    if not fact.is_live:
        raise Conflict(_("This fact is no longer in use, so it can only be erased."))
    on_their_word = replace(actor, person=person)
    read = gate.read(on_their_word, replace(Draft.changing(fact), text=text, version=version))

    def write() -> Outcome:
        with chain.writing(actor):
            asked = _open(actor, request_id)
            verdict = gate.decide(identity.current(on_their_word), read)
            if verdict.result == Result.UPDATED:
                outcome = remember.carry_out(on_their_word, verdict)
                _record(actor, Action.REQUEST_CHANGED, asked, RequestStep.CORRECTED, fact=fact.pk)
                return outcome
            if verdict.result == Result.REFUSED:  # The attempt was the officer's, not the person's.
                return remember.refuse(actor, verdict)
            return Outcome(verdict.result, verdict.reasons)

    if (outcome := unlocked.retrying(write)).result != Result.UPDATED:
        raise Invalid("text", " ".join(reason.for_person for reason in outcome.reasons))


def restrict(actor: Actor, request_id: UUID) -> None:
    """Keep the person's memory as it is: no agent recalls or learns, and nothing expires."""
    with chain.writing(actor):
        asked = _open(actor, request_id, RequestKind.RESTRICTION)
        pause = pauses.pause(actor, _person(actor, asked), Mode.PRIVATE, is_restriction=True)
        _record(actor, Action.REQUEST_CHANGED, asked, RequestStep.RESTRICTED, pause=pause.pk)
        close(actor, request_id, RequestOutcome.COMPLETED)


def erase_fact(actor: Actor, request_id: UUID, fact_id: UUID, *, preview: bool = False) -> Erasure:
    asked = _open(actor, request_id, RequestKind.CORRECTION, RequestKind.ERASURE)
    subjects.fact_concerning(actor, _person(actor, asked), fact_id)
    if preview:
        return erase.erase_fact(actor, fact_id, preview=True)
    with chain.writing(actor):
        return _erased(actor, _open(actor, request_id), erase.erase_fact(actor, fact_id))


def erase_proposal(actor: Actor, request_id: UUID, proposal_id: UUID) -> Erasure:
    """Erase someone else's proposal to a shared scope, because it names the person."""
    asked = _open(actor, request_id, RequestKind.CORRECTION, RequestKind.ERASURE)
    naming = [each.pk for each in subjects.shared_proposals_naming(actor, _person(actor, asked))]
    with chain.writing(actor):
        pending = actor.tenant.proposals.filter(pk__in=naming, status=ProposalStatus.PENDING)
        erasure = erase.erase_proposal(actor, one(pending, pk=proposal_id))
        return _erased(actor, _open(actor, request_id), erasure)


def erase_all(
    actor: Actor, request_id: UUID, *, keep_account: bool, preview: bool = False
) -> Erasure:
    """Erase the person, or all their memory, and complete the request."""
    person = _person(actor, _open(actor, request_id, RequestKind.ERASURE))
    action = erase.erase_memory if keep_account else erase.erase_person
    if preview:
        return action(actor, person, preview=True)
    with chain.writing(actor):
        erasure = _erased(actor, _open(actor, request_id), action(actor, person))
        close(actor, request_id, RequestOutcome.COMPLETED)
        return erasure


@receiver(signals.erasing)
def _drop_references(erasure: Erasure, preview: bool, **signal: object) -> dict[str, int]:
    """A request outlives its person, so its reference goes if it names them."""
    if erasure.action == Action.PERSON_ERASED and not preview:
        for person in Person.across_tenants.filter(pk=erasure.target):
            theirs, is_named_in = (
                PersonRequest.across_tenants.filter(subject=person.pk),
                subjects.names(person),
            )
            naming = [asked.pk for asked in theirs if is_named_in(asked.external_reference)]
            theirs.filter(pk__in=naming).update(external_reference="")
    return {}


def _erased(actor: Actor, asked: PersonRequest, erasure: Erasure) -> Erasure:
    _record(actor, Action.REQUEST_CHANGED, asked, RequestStep.ERASED, receipt=erasure.pk)
    return erasure


def _open(actor: Actor, request_id: UUID, *kinds: RequestKind) -> PersonRequest:
    asked = requests.request(actor, request_id)
    if not asked.is_open:
        raise Conflict(_("This request has been closed."))
    if kinds and asked.kind not in kinds:
        raise Conflict(_("The person did not ask for that."))
    return asked


def _person(actor: Actor, asked: PersonRequest) -> Person:
    if (person := actor.tenant.people.filter(pk=asked.subject).first()) is None:
        raise Conflict(_("This person has been erased, and nothing of theirs is left to act on."))
    return person


def _record(
    actor: Actor, action: Action, asked: PersonRequest, code: str, typed: str = "", **details: Any
) -> None:
    event = chain.record(
        actor, action, target=asked.pk, subject=asked.subject, reason=code, **details
    )
    reading.explain(actor, event, typed)
