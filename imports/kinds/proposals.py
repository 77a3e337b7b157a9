"""A download's waiting proposals. Each waits here too, and lapses when it would have."""

from dataclasses import replace
from uuid import UUID

from django import forms
from django.utils import timezone

from accounts.actor import Actor
from audit.vocabulary import Action
from facts.access import facts
from facts.actions import remember
from facts.drafts import Result
from facts.reasons import DOUBTS, EXPLANATIONS, Reason
from facts.review import proposing
from imports.fields import Flag, Lines, Moment, Name, PastMoment
from imports.kinds.downloaded_facts import SourcedForm, id_here
from imports.kinds.entry import DownloadedForm
from imports.kinds.plain_facts import FactEntry
from imports.outcomes import ALREADY_HERE, ERASED, RowOutcome
from oversight.models.imports import Import, RowResult


class ProposalForm(SourcedForm, DownloadedForm):
    id = forms.UUIDField()
    scope = Name()
    fact = Name()
    retires = Flag(required=False)
    coexists_with = Lines(most=1000)
    reasons = Lines()
    created_at = PastMoment()
    lapses_at = Moment()


class ProposalEntry(FactEntry):
    form = ProposalForm

    @property
    def identity(self) -> tuple[object, ...]:
        return (self.row["id"],)

    @property
    def is_over(self) -> bool:
        return not self.is_live or self.row["lapses_at"] <= timezone.now()

    def forecast(self, actor: Actor) -> RowOutcome:
        outcome = super().forecast(actor)
        return outcome if outcome.reasons else replace(outcome, reasons=self._held_for)

    def write(self, author: Actor, batch: Import) -> RowOutcome:
        row = self.row
        if author.tenant.proposals.filter(pk=row["id"]).exists():
            return ALREADY_HERE
        if _was_erased_here(author, row["id"]):
            return ERASED
        # Earlier downloads do not say whether it asks to change a shared fact or to retire it.
        if row["retires"] or (row["retires"] is None and row["scope"] and row["fact"]):
            return RowOutcome.because(RowResult.SKIPPED, "retires_shared_fact")
        replaces = next(iter(_here(author, [row["fact"]])), None)
        verdict = self.decide(
            author, replaces=replaces, coexists_with=_here(author, row["coexists_with"])
        )
        if verdict.result in (Result.REFUSED, Result.UNCHANGED) or verdict.candidate is None:
            return RowOutcome.of(remember.carry_out(author, replace(verdict, renews=False)))
        if proposing.same_proposals(author, verdict.candidate):  # It would take that one's place.
            return RowOutcome.because(RowResult.SKIPPED, "another_is_waiting")
        # Nobody has approved it, even if the gate here would ask nobody.
        held = replace(verdict, result=Result.HELD, reasons=verdict.reasons or self._held_for)
        dates = {"created_at": row["created_at"], "lapses_at": row["lapses_at"]}
        return RowOutcome.of(remember.save_proposal(author, held, **dates))

    @property
    def _held_for(self) -> tuple[Reason, ...]:
        known = [code for code in self.row["reasons"] if code in EXPLANATIONS] or ["unreadable"]
        return tuple(Reason(code, doubtful=code in DOUBTS) for code in known)


def _was_erased_here(author: Actor, proposal_id: UUID) -> bool:
    """It was made in this tenant and is gone. One who erased everything may move back in."""
    events = author.tenant.chain.events
    held = events.filter(action=Action.PROPOSAL_HELD, target=proposal_id).first()
    if held is None:
        return False
    since = events.filter(target=held.subject, sequence__gt=held.sequence)
    return not since.filter(action__in=(Action.MEMORY_ERASED, Action.PERSON_ERASED)).exists()


def _here(author: Actor, ids_there: list[str]) -> tuple[UUID, ...]:
    found = facts.facts(author).filter(pk__in=[id_here(author, each) for each in ids_there])
    return tuple(found.values_list("pk", flat=True))
