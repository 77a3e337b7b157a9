"""Saving an outcome as ids, and rebuilding it to answer a retry with the same Idempotency-Key."""

from dataclasses import astuple
from typing import Any

from accounts.actor import Actor
from facts.access import facts, proposals
from facts.drafts import Outcome, Previous, Result
from facts.reasons import Reason


def ids_of(outcome: Outcome) -> dict[str, Any]:
    return {
        "result": outcome.result,
        "reasons": [astuple(reason) for reason in outcome.reasons],
        "fact": outcome.fact and outcome.fact.pk,
        "previous": outcome.previous and outcome.previous.version,
        "proposal": outcome.proposal and outcome.proposal.pk,
        "conflicts": [fact.pk for fact in outcome.conflicts],
    }


def rebuilt(actor: Actor, ids: dict[str, Any]) -> Outcome:
    """The outcome, by what the actor may see today."""
    visible = facts.facts(actor)
    fact = visible.filter(pk=ids["fact"]).first()
    own = proposals.authored(actor) if actor.agent else proposals.addressed_to(actor)
    proposal = own.filter(pk=ids["proposal"]).first()
    if (ids["fact"] and not fact) or (ids["proposal"] and not proposal):
        return Outcome(Result.REFUSED, (Reason("no_longer_kept"),))
    past = fact.history.filter(version=ids["previous"]).first() if fact else None
    return Outcome(
        Result(ids["result"]),
        tuple(Reason(*fields) for fields in ids["reasons"]),
        fact=fact,
        previous=Previous(past.id, past.text, past.version) if past else None,
        proposal=proposal,
        conflicts=tuple(visible.filter(pk__in=ids["conflicts"])),
    )
