"""Grading the evidence behind a write, and refusing or doubting a write that has too little."""

from collections.abc import Iterator

from accounts.actor import Actor
from accounts.policy import tool_fields
from audit.vocabulary import Via
from conversations.access import Citation
from conversations.models import TurnRole
from facts.drafts import Draft
from facts.gate.reading import Reading
from facts.models import Evidence, Origin
from facts.reasons import Reason
from sentences.evidence import Support


def grade(actor: Actor, reading: Reading, cited: Citation) -> Evidence:
    """The strongest grade that the server can prove. With no proof, it is only `REPORTED`."""
    if actor.is_person:
        return Evidence.WRITTEN
    if actor.via == Via.IMPORT:
        return Evidence.IMPORTED
    if reading.draft.origin == Origin.VERIFIED and _is_allowlisted(actor, reading.draft):
        return Evidence.ALLOWLISTED
    if cited.turn and cited.turn.role == TurnRole.USER and reading.support == Support.YES:
        return Evidence.CHECKED
    return Evidence.REPORTED


def refusals(
    actor: Actor, reading: Reading, cited: Citation, evidence: Evidence
) -> Iterator[Reason]:
    draft, source = reading.draft, reading.draft.source
    only_from_tool = source.tool and not (source.conversation or source.run)
    if draft.origin == Origin.INFERRED:
        yield Reason("inferred", "origin")
    elif evidence in (Evidence.ALLOWLISTED, Evidence.IMPORTED):
        return  # An imported row keeps the origin `verified` only if its seal is valid.
    elif draft.origin == Origin.VERIFIED or only_from_tool:
        yield Reason("tool_not_allowed", "source.tool")
    elif cited.turn and cited.turn.role != TurnRole.USER:
        yield Reason("not_persons_turn", "source.turn")
    elif draft.steps and cited.turn:
        return  # Steps are judged by their approver.
    elif evidence == Evidence.REPORTED and cited.turn and reading.support == Support.NO:
        yield Reason("unsupported", "source.turn")
    elif reading.support == Support.DOUBT:
        return  # `doubts` has it held, so that its person decides.
    elif evidence == Evidence.REPORTED and actor.tenant.policy.require_checked_evidence:
        yield Reason("unchecked", "source")


def doubts(reading: Reading, evidence: Evidence) -> Iterator[Reason]:
    is_doubted = evidence == Evidence.REPORTED and reading.support == Support.DOUBT
    if is_doubted and not reading.draft.steps:
        yield Reason("unsupported", "source.turn", doubtful=True)


def _is_allowlisted(actor: Actor, draft: Draft) -> bool:
    allowed = tool_fields(actor.require_agent().tools) | tool_fields(actor.tenant.policy.tools)
    return (draft.source.tool, draft.source.field) in allowed
