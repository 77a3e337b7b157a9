"""Where an import differs from an agent's write. The gate itself treats the two alike."""

from dataclasses import replace

from accounts.actor import Actor
from accounts.models import Role
from facts import gate
from facts.categories import needing_consent
from facts.drafts import Result
from facts.gate import Reading, Verdict, steps, target
from facts.gate.verdict import Write
from facts.reasons import Reason


def decide(author: Actor, reading: Reading) -> Verdict:
    """An import fills a scope and pushes nothing out. A sealed approval need not be repeated."""
    verdict, past = gate.decide(author, reading), reading.draft.past
    if verdict.evictions:
        return verdict.refused(Reason("full", "scope"))
    # An approval given elsewhere covers the words, and not what has happened to a fact here.
    is_contested = verdict.target or verdict.conflicts or _was_removed(verdict)
    # Nor is it consent: that is given to each organisation, and can be withdrawn there.
    must_ask = is_contested or needing_consent(reason.code for reason in verdict.reasons)
    if verdict.result == Result.HELD and past and past.was_approved and not must_ask:
        return replace(verdict, result=Result.STORED, reasons=())
    return verdict


def decide_out_of_use(author: Actor, reading: Reading) -> Verdict:
    """For a retired fact or an earlier version. It is never recalled, so it can only be refused."""
    write = Write(author, reading)
    write.place = target.place(author, replace(reading.draft, topic=None), Role.WRITER)
    write.stopped = []  # It may be that very fact.
    refusing = [
        steps.refuse_what_may_not_be_learned,
        steps.refuse_what_is_unfit,
        steps.refuse_what_was_removed,
        steps.refuse_what_lacks_consent,
    ]
    return steps.take_steps(write, refusing)


def _was_removed(verdict: Verdict) -> bool:
    return any(reason.code == "erased" for reason in verdict.reasons)
