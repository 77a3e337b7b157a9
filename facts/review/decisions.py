"""Deciding several proposals at once. Each is decided by itself, at the version that was seen."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from uuid import UUID

from accounts.actor import Actor
from accounts.errors import Conflict, Forbidden, Invalid, NotFound, Stale
from facts.drafts import Outcome, Result
from facts.models import Proposal, ProposalStatus
from facts.review import queue, review


class Fate(Enum):
    DECIDED = auto()
    ALREADY_APPROVED = auto()
    ALREADY_REJECTED = auto()
    GONE = auto()
    CHANGED = auto()
    NEEDS_CHOICE = auto()
    REFUSED = auto()


@dataclass
class Tally:
    fates: Counter[Fate] = field(default_factory=Counter)
    refusals: set[str] = field(default_factory=set)  # Why, in words for a person.
    outcomes: list[Outcome] = field(default_factory=list)  # Of those that were approved.

    @property
    def is_clean(self) -> bool:
        """Whether all went as asked, with no side effect for the reviewer to read about."""
        surprises = (outcome.evicted or outcome.is_shortened for outcome in self.outcomes)
        return set(self.fates) == {Fate.DECIDED} and not any(surprises)


def approve_each(
    actor: Actor, seen: Mapping[UUID, int | None], *, keep_both: bool | None = None
) -> Tally:
    """A contradiction is passed over unless `keep_both` says what becomes of the old fact."""
    tally = Tally()

    def approve(proposal: Proposal) -> Fate:
        if keep_both is None and proposal.disputes.all():
            return Fate.NEEDS_CHOICE
        try:
            outcome = review.approve(
                actor, proposal.pk, version=proposal.version, keep_both=bool(keep_both)
            )
        except Invalid as error:
            tally.refusals.add(str(error))
            return Fate.REFUSED
        if outcome.result != Result.REFUSED:
            tally.outcomes.append(outcome)
            return Fate.DECIDED
        tally.refusals.update(reason.for_person for reason in outcome.reasons)
        return Fate.REFUSED

    tally.fates.update(_decide(actor, *each, approve) for each in seen.items())
    return tally


def reject_each(actor: Actor, seen: Mapping[UUID, int | None], *, note: str = "") -> Tally:
    def reject(proposal: Proposal) -> Fate:
        review.reject(actor, proposal.pk, version=proposal.version, note=note)
        return Fate.DECIDED

    return Tally(Counter(_decide(actor, *each, reject) for each in seen.items()))


def fate_of_settled(actor: Actor, proposal_id: UUID) -> Fate:
    """What became of a proposal that is no longer waiting."""
    try:
        status = queue.proposal(actor, proposal_id).status
    except (NotFound, Forbidden):
        return Fate.GONE
    if status == ProposalStatus.APPROVED:
        return Fate.ALREADY_APPROVED
    return Fate.ALREADY_REJECTED if status == ProposalStatus.REJECTED else Fate.GONE


def _decide(
    actor: Actor, proposal_id: UUID, version: int | None, decide: Callable[[Proposal], Fate]
) -> Fate:
    try:
        proposal = queue.proposal(actor, proposal_id)
        proposal.require_unchanged(version or 0)
        return decide(proposal)
    except Stale:
        return Fate.CHANGED
    except Conflict:
        return fate_of_settled(actor, proposal_id)
    except (NotFound, Forbidden):
        return Fate.GONE
