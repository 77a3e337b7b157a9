"""Taking one row through the gate."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from uuid import UUID

from django.db.models import Q

from accounts.access import identity, scopes
from accounts.actions import people
from accounts.actor import Actor
from accounts.errors import Invalid, NotFound, Unauthenticated
from accounts.models import PERSONAL
from accounts.modes import allowance
from audit import chain
from audit.vocabulary import Via
from facts import gate
from facts.access import facts
from facts.actions.keeping import carry_over
from facts.actions.remember import remember_read
from facts.gate import Reading, safety
from facts.models import Fact, Origin
from facts.reasons import Reason
from oversight.imports.entries import Entry
from oversight.models.imports import Import, ImportFormat, RowResult


@dataclass(frozen=True)
class RowOutcome:
    result: RowResult
    reasons: tuple[Reason, ...] = ()
    fact_id: UUID | None = None

    @classmethod
    def because(cls, result: RowResult, code: str, field: str = "text") -> "RowOutcome":
        return cls(result, (Reason(code, field),))

    @property
    def columns(self) -> dict[str, object]:
        reasons = [[reason.code, reason.field, reason.doubtful] for reason in self.reasons]
        return {"result": self.result, "reasons": reasons, "fact_id": self.fact_id}


class _NobodyToAdd(Exception):
    """Undoes the first mention of a person of whom nothing was kept."""

    def __init__(self, outcome: RowOutcome) -> None:
        self.outcome = outcome


def forecast(actor: Actor, entry: Entry) -> RowOutcome:
    """What the words alone decide.

    It reads no one's memory: a preview that said “already known” would let an admin test guesses
    about a person and leave no trace.
    """
    draft = entry.draft
    if draft.origin == Origin.INFERRED:
        return RowOutcome.because(RowResult.REFUSED, "inferred", "origin")
    is_instruction = bool(draft.steps or draft.standing_order)
    reading = gate.read(actor, draft)
    weighed = safety.weigh(reading, actor.tenant.policy, is_instruction=is_instruction)
    if weighed.refusals:
        return RowOutcome(RowResult.REFUSED, weighed.refusals)
    kinds = {"procedure": draft.steps, "standing_order": draft.standing_order}
    holds = [Reason(code) for code, applies in kinds.items() if applies]
    return RowOutcome(RowResult.WAITING, (*holds, *weighed.holds))


def write(actor: Actor, batch: Import, entry: Entry, reading: Reading) -> RowOutcome:
    """Propose the row as its agent would for its person."""
    is_newcomer = entry.user and not actor.tenant.people.filter(external_id=entry.user).exists()
    try:
        with chain.writing(actor):
            outcome = _write_as(_author(actor, entry), batch, entry, reading)
            if is_newcomer and outcome.result == RowResult.REFUSED:
                raise _NobodyToAdd(outcome)
            return outcome
    except _NobodyToAdd as undone:
        return undone.outcome
    except Unauthenticated:
        return RowOutcome.because(RowResult.SKIPPED, "deactivated", "user")
    except NotFound:
        return RowOutcome.because(RowResult.REFUSED, "scope_not_writable", "scope")
    except Invalid as error:
        return RowOutcome.because(RowResult.INVALID, "bad_value", error.field)


def _author(actor: Actor, entry: Entry) -> Actor:
    person = people.mention(actor, entry.user) if entry.user else None
    agent = actor.tenant.agents.get(name=entry.agent)
    return identity.acting_as(actor.tenant, Via.IMPORT, person, agent)


def _write_as(author: Actor, batch: Import, entry: Entry, reading: Reading) -> RowOutcome:
    if allowance(author).learns and (known := _once_said(author, reading)):
        if not known.is_live or known.text != reading.draft.text:
            return RowOutcome.because(RowResult.UNCHANGED, "changed_since")
        carry_over(author, known, entry.keeping)
        return RowOutcome(RowResult.UNCHANGED, (Reason("already_known"),), known.pk)
    if batch.format == ImportFormat.DOWNLOAD:  # Its facts have lived side by side before.
        draft = replace(reading.draft, coexists_with=tuple(_brought_in(author, batch)))
        reading = replace(reading, draft=draft)
    outcome = remember_read(author, reading)
    result = RowResult(outcome.result)
    if outcome.fact and result == RowResult.STORED:
        carry_over(author, outcome.fact, entry.keeping)
    return RowOutcome(result, outcome.reasons, outcome.fact.pk if outcome.fact else None)


def _once_said(author: Actor, reading: Reading) -> Fact | None:
    """The fact that has, or once had, these words. A second run must not undo what came since."""
    draft = reading.draft
    if draft.scope == PERSONAL:
        here = Q(scope__person=author.person, scope__agent=author.agent)
    else:
        here = Q(scope__in=scopes.shared(author).filter(name=draft.scope))
    neighbours = author.tenant.facts.filter(here)
    said = Fact.history.filter(id__in=neighbours.values("pk"), text=draft.text)
    same = [
        version.id
        for version in said
        if (version.steps, version.pitfalls) == (list(draft.steps), list(draft.pitfalls))
        and version.topic == (draft.topic or version.topic)
    ]
    return neighbours.filter(pk__in=same).order_by("-created_at").first()


def _brought_in(author: Actor, batch: Import) -> Iterable[UUID]:
    return (
        facts.facts(author).filter(pk__in=batch.rows.values("fact_id")).values_list("pk", flat=True)
    )
