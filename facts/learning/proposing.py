"""From what a person said in a turn to drafts, and through the gate."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from accounts.actor import Actor
from accounts.errors import Invalid
from conversations.access import Citation
from conversations.models import Learning, Turn, TurnRole
from facts.actions.remember import remember
from facts.drafts import Draft, Outcome, Source
from facts.models import FactType, Origin
from facts.reader import reader
from sentences import relative_dates
from sentences.concerns import Concern
from sentences.own_words import ONESELF
from sentences.statements import Statement, statements
from sentences.subjects import Subject

MAX_FACTS = 10  # From one turn.

_WORK = (Subject.WORK, Subject.TECHNOLOGY, Subject.SCHEDULE)
_TEAM = re.compile(r"\b(?:team|company|project|repo\w*|codebase|customers|clients)\b", re.I)


def asked_in(cited: Citation) -> str:
    """The assistant's turn that the cited one answers."""
    before = cited.before
    is_open = before and before.role == TurnRole.ASSISTANT and not before.is_off_record
    return before.text if before and is_open else ""


def in_own_words(turn: Turn, before: str) -> list[Statement]:
    """What the small models find. Raises ModelUnavailable while they are missing."""
    return [] if turn.is_off_record else statements(reader().require(), turn.text, before)


def propose(
    actor: Actor,
    name: str,
    turn: Turn,
    found: Sequence[Statement],
    scope: str | None = None,
    *,
    may_be_pasted: bool = False,
) -> list[Outcome]:
    """Each statement's outcome. The gate notices an erasure or a pause since the turn was read."""
    outcomes = []
    for statement in found[:MAX_FACTS]:
        with suppress(Invalid):  # Blank or unstorable text.
            if draft := _draft(actor, name, turn, statement, scope):
                outcomes.append(remember(actor, replace(draft, may_be_pasted=may_be_pasted)))
    Turn.across_tenants.filter(pk=turn.pk).update(learning=Learning.DONE)
    return outcomes


def _draft(
    actor: Actor, name: str, turn: Turn, statement: Statement, scope: str | None
) -> Draft | None:
    text, quote = statement.text, statement.quote
    lifetime = relative_dates.lifetime(f"{text} {relative_dates.without_past_date(quote)}")
    if lifetime is not None and not lifetime:
        return None
    draft = Draft(
        text,
        origin=Origin.CONFIRMED if statement.is_assent else Origin.STATED,
        source=Source(conversation=name, turn=turn.number, quote=quote),
        expires_at=turn.created_at + lifetime if lifetime else None,
    )
    judged = reader().judge(text)
    if scope and _is_about_the_work(statement, judged.subject):
        return replace(draft, scope=scope, type=FactType.PROJECT)
    if actor.person is None:  # An agent key has no personal memory.
        return None
    is_order = any(finding.concern == Concern.COMMAND for finding in judged.findings)
    return (
        replace(draft, standing_order=True)
        if is_order and judged.subject == Subject.REPLIES
        else draft
    )


def _is_about_the_work(statement: Statement, subject: Subject | None) -> bool:
    """What a person says about themselves stays theirs, even in a project's chat."""
    said = re.sub(r"(?i)\bmy (?=team|company)", "", f"{statement.text} {statement.quote}")
    return not ONESELF.search(said) and (subject in _WORK or bool(_TEAM.search(said)))
