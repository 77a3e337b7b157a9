"""Erasing facts that were chosen together, a few in each transaction, onto one receipt.

The first transaction decides: a fact that changes after it goes all the same. Each one journals
what it removed and adds to the stored search for copies, which runs after the last. If the process
dies on the way, the facts that were not reached stay, and the receipt does not count them.
"""

from collections.abc import Callable, Sequence
from uuid import UUID

from accounts.actor import Actor
from audit import chain
from audit.vocabulary import Action
from facts.erasure import deleting, search, sweeps
from facts.models import Erasure, Fact
from jobs.running import in_chunks

FACTS_AT_ONCE = 3


def erase(
    actor: Actor, chosen: Sequence[Fact], spared: list[str], at_the_end: Callable[[Erasure], object]
) -> Erasure:
    """The caller holds the chain. The rest of the facts go before `chain.writing` returns."""
    first, *later = in_chunks(chosen, FACTS_AT_ONCE)
    sweep = sweeps.of_facts(first)
    erasure = deleting.carry_out(actor, sweep, spared=spared)
    if not later:
        search.begin(actor, erasure, sweep, spared)
        at_the_end(erasure)
        return erasure

    def take_steps() -> None:
        for some in later:
            with chain.writing(actor):
                _take_step(actor, erasure, [fact.pk for fact in some], spared)
                if some is later[-1]:
                    at_the_end(erasure)
        search.run(actor, erasure, list(erasure.searches.all()))

    search.widen(erasure, sweep, spared)
    chain.after_unlocking(actor, take_steps)
    return erasure


def _take_step(actor: Actor, erasure: Erasure, ids: list[UUID], spared: list[str]) -> None:
    # Some may have gone already, with a fact in the same words or by another erasure.
    if not (left := list(actor.tenant.facts.filter(pk__in=ids).select_related("scope"))):
        return
    sweep = sweeps.of_facts(left)
    # A replay searches again, and the entry that `carry_on` writes does not say what to spare.
    rows = {"facts": [fact.pk for fact in left]}
    chain.outlive_restore(
        actor, Action.FACT_ERASED, target=sweep.target, rows=rows, spared=spared, removals=[]
    )
    sweep.target = erasure.target  # So that each of these facts gets an event of its own.
    deleting.carry_on(actor, erasure.pk, sweep)
    search.widen(erasure, sweep, spared)
