"""An import in one sitting: each line gets the gate's verdict, and its reader ticks what to keep.

A person fills their own memory this way, and a manager a shared scope. Nothing is stored between
the preview and the keeping: the page carries the lines, and they pass the gate again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import identity
from accounts.actor import Actor
from accounts.errors import Invalid
from accounts.models import PERSONAL, Agent, Scope
from audit import chain
from audit.vocabulary import Via
from facts import gate, unlocked
from facts.actions import remember
from facts.drafts import Draft, Result
from facts.gate import removed, safety
from facts.models import Evidence, Fact, FactType, Origin
from facts.reasons import Reason
from imports import access, judging, splitting
from imports.fields import Fields
from imports.files import Hints, read_file
from imports.kinds.plain_facts import WordingForm
from imports.outcomes import NOT_IN_USE, RowOutcome
from imports.records import BadFile, Record
from oversight.models.imports import ImportFormat, RowResult
from sentences.concerns import SENSITIVE, Concern
from sentences.normalise import fold
from sentences.particulars import are_same_words

MOST_LINES = 300

_CARRIED = ("text", "steps", "pitfalls", "standing_order", "always", "origin", "said_at")
_ENDS = ("expires_at", "retired_at")
_PRIVATE = {*SENSITIVE, Concern.SECRET, Concern.CONTACT_DETAILS}
_NO_ROOM = Reason("no_room", "scope")


@dataclass(frozen=True)
class Destination:
    """A shared scope, or else the person's own memory with one assistant."""

    scope: Scope | None = None
    agent: Agent | None = None

    def room(self, actor: Actor) -> int:
        """How many more facts fit. An import pushes nothing out."""
        policy = actor.tenant.policy
        own = Q(scope__person=actor.require_person(), scope__agent=self.agent)
        here = actor.tenant.facts.filter(Q(scope=self.scope) if self.scope else own)
        kept = here.filter(Fact.live()).exclude(type=FactType.PROCEDURE).count()
        return max((policy.shared_cap if self.scope else policy.personal_cap) - kept, 0)


@dataclass(frozen=True)
class Line:
    fields: Fields
    outcome: RowOutcome  # In a preview, what keeping it would do.
    conflicts: tuple[Fact, ...] = ()
    is_suggested: bool = False  # Whether the preview ticks it.
    proposal: UUID | None = None  # What it became, if it was held.

    @property
    def why(self) -> str:
        return " ".join(dict.fromkeys(map(access.explain, self.outcome.reasons)))


def preview(
    actor: Actor, where: Destination, data: bytes, *, tick_conflicts: bool = False
) -> list[Line]:
    """Nothing is stored or recorded."""
    records = _records(data, is_rules=where.scope is not None)
    judged = [line for record in records for line in _judged(actor, where, record)]
    room, seen, lines = where.room(actor), set(), []
    for line in _side_by_side(judged) if where.scope else judged:
        words = fold(str([line.fields.get(name) for name in Fact.WORDS]))
        if line.outcome.adds_something and words in seen:
            line = Line(line.fields, RowOutcome.because(RowResult.UNCHANGED, "repeated"))
        seen.add(words)
        if line.conflicts and not tick_conflicts:
            line = replace(line, is_suggested=False)
        if line.is_suggested and not line.fields.get("steps"):
            room -= 1
            line = replace(line, is_suggested=room >= 0)
        lines.append(line)
    return lines


def keep(actor: Actor, where: Destination, chosen: Sequence[Fields]) -> list[Line]:
    """Write each line as the person's own word."""
    lines: list[Line] = []
    for fields in chosen:
        reading = _read(actor, where, fields)
        # The rules of one file have stood side by side. A person's list may hold an old value too.
        beside = lines if where.scope else []
        if isinstance(reading, RowOutcome):
            lines.append(Line(fields, reading))
        else:
            lines.append(unlocked.retrying(partial(_write, actor, fields, reading, beside)))
    return lines


def keep_suggested(
    actor: Actor, where: Destination, data: bytes, *, tick_conflicts: bool
) -> list[Line]:
    """For a command, where nobody ticks. A line that a preview would leave unticked is skipped."""
    lines = preview(actor, where, data, tick_conflicts=tick_conflicts)
    kept = iter(keep(actor, where, [line.fields for line in lines if line.is_suggested]))
    return [next(kept) if line.is_suggested else _unticked(line) for line in lines]


def _unticked(line: Line) -> Line:
    if not line.outcome.adds_something:
        return line
    reasons = (*line.outcome.reasons, Reason("conflict" if line.conflicts else "needs_a_look"))
    return replace(line, outcome=RowOutcome(RowResult.SKIPPED, reasons))


def _side_by_side(rules: list[Line]) -> Iterator[Line]:
    """A new rule does not contradict a kept one that the same file still has."""
    in_file = {line.outcome.target for line in rules}
    for line in rules:
        beside = [str(fact.pk) for fact in line.conflicts if fact.pk in in_file]
        beside += line.fields.get("coexists_with", ())
        others = tuple(fact for fact in line.conflicts if fact.pk not in in_file)
        yield replace(line, fields=line.fields | {"coexists_with": beside}, conflicts=others)


def _records(data: bytes, *, is_rules: bool) -> list[Record]:
    contents = read_file(data, Hints(is_rules=is_rules))
    if contents.format == ImportFormat.DOWNLOAD:
        raise BadFile(_("This is a download from memoryadmin. An admin can import it whole."))
    if len(contents.records) > MOST_LINES:
        raise BadFile(
            _("That is more than %(most)d lines. Bring a part at a time."), most=MOST_LINES
        )
    if len({str(row.fields.get("user")) for row in contents.records if row.fields} - {"None"}) > 1:
        raise BadFile(_("This file is about several people. An admin can import it."))
    return contents.records


def _judged(actor: Actor, where: Destination, record: Record) -> Iterator[Line]:
    """What the gate refuses as several facts, or as an order, is offered in a form it takes."""
    if record.fields is None:
        yield Line({"text": ""}, RowOutcome.because(RowResult.INVALID, "not_a_row"))
        return
    fields = {name: record.fields[name] for name in (*_CARRIED, *_ENDS) if name in record.fields}
    obstacle = record.obstacle
    # A line is worth keeping without the day on which it was said.
    if obstacle and obstacle.reasons[0].field != record.columns.get("said_at"):
        yield Line(fields, obstacle)
        return
    line = _verdict(actor, where, fields)
    codes = {reason.code for reason in line.outcome.reasons}
    if not line.outcome.adds_something:
        if (
            codes & {Concern.SEVERAL_FACTS, "too_long"}
            and len(parts := splitting.parts_of(record)) > 1
        ):
            for part in parts:
                yield from _judged(actor, where, part)
            return
        if codes == {Concern.COMMAND}:
            order = _verdict(actor, where, fields | {"standing_order": True})
            line = replace(order, is_suggested=False)
    yield line


def _verdict(actor: Actor, where: Destination, fields: Fields) -> Line:
    reading = _read(actor, where, fields)
    if isinstance(reading, RowOutcome):
        return Line(fields, reading)
    verdict = _decide_rule(actor, reading) if where.scope else _decide(actor, reading)
    draft = verdict.reading.draft
    fields = fields | {"coexists_with": list(map(str, draft.coexists_with))}
    if verdict.result in (Result.REFUSED, Result.UNCHANGED):
        known = verdict.target.pk if verdict.target else None
        return Line(fields, RowOutcome(RowResult(verdict.result), verdict.reasons, known))
    is_instruction = bool(draft.steps or draft.standing_order)
    doubts = safety.weigh(reading, actor.tenant.policy, is_instruction=is_instruction).doubts
    warnings = [Reason("may_be_private") for doubt in doubts if doubt.code in _PRIVATE]
    if _was_removed(actor, where, verdict):
        warnings.append(Reason("removed_before"))
    outcome = RowOutcome(RowResult(verdict.result), tuple(warnings))
    return Line(fields, outcome, verdict.conflicts, is_suggested=not warnings)


def _was_removed(actor: Actor, where: Destination, verdict: gate.Verdict) -> bool:
    """The gate lets a person bring back what they removed, but a long list would hide it."""
    assert verdict.candidate is not None
    writer = replace(actor, agent=where.agent, via=Via.IMPORT)
    stopped = removed.stopped_facts(writer, verdict.candidate.scope)
    return bool(removed.reason(writer, verdict.candidate, verdict.reading, verdict.cited, stopped))


def _read(actor: Actor, where: Destination, fields: Fields) -> gate.Reading | RowOutcome:
    form = WordingForm(fields)
    if not form.is_valid():
        return RowOutcome.because(RowResult.INVALID, "bad_value", next(iter(form.errors)))
    row = form.cleaned_data
    if row["retired_at"] or (row["expires_at"] and row["expires_at"] <= timezone.now()):
        return NOT_IN_USE
    plain_type = FactType.PROJECT if where.scope else None
    draft = Draft(
        row["text"],
        origin=Origin.INFERRED if row["origin"] == Origin.INFERRED else Origin.STATED,
        type=FactType.PROCEDURE if row["steps"] else plain_type,
        scope=where.scope.name if where.scope else PERSONAL,
        agent=where.agent,
        steps=tuple(row["steps"]),
        pitfalls=tuple(row["pitfalls"]),
        credit={"evidence": Evidence.IMPORTED},
        **{name: row[name] for name in ("standing_order", "always", "said_at", "expires_at")},
    )
    try:
        return gate.read(actor, draft)
    except Invalid as error:
        return RowOutcome.because(RowResult.INVALID, "bad_value", error.field)


def _decide(actor: Actor, reading: gate.Reading) -> gate.Verdict:
    verdict = judging.decide(actor, reading)
    return verdict.refused(_NO_ROOM) if Reason("full", "scope") in verdict.reasons else verdict


def _decide_rule(actor: Actor, reading: gate.Reading) -> gate.Verdict:
    """A rule is known only by its words. One that seems to restate another often says more."""
    verdict, draft = _decide(actor, reading), reading.draft
    alike = verdict.target
    if not alike or alike.pk in draft.coexists_with or are_same_words(alike.text, draft.text):
        return verdict
    draft = replace(draft, coexists_with=(*draft.coexists_with, alike.pk))
    return _decide_rule(actor, replace(reading, draft=draft))


def _write(actor: Actor, fields: Fields, reading: gate.Reading, beside: Sequence[Line]) -> Line:
    with chain.writing(actor):
        author = replace(identity.current(actor), via=Via.IMPORT)
        made = [line.outcome.target for line in beside if line.outcome.result == RowResult.STORED]
        named = [*filter(None, made), *fields.get("coexists_with", ())]
        still_here = actor.tenant.facts.filter(pk__in=named)
        draft = replace(reading.draft, coexists_with=tuple(still_here.values_list("pk", flat=True)))
        outcome = remember.carry_out(author, _decide(author, replace(reading, draft=draft)))
        if held := outcome.proposal:
            waiting = [line.proposal for line in beside if line.proposal]
            held.coexists_with = list(map(str, (*draft.coexists_with, *waiting)))
            held.save(update_fields=["coexists_with"])
        proposal = held.pk if held else None
        return Line(fields, RowOutcome.of(outcome), outcome.conflicts, proposal=proposal)
