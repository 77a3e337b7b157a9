"""Giving and withdrawing consent for facts in a sensitive category.

The chain can never be erased, so its events say that consent was given or withdrawn and for which
fact. The category is kept only as long as the fact.
"""

from collections.abc import Callable, Collection
from uuid import UUID

from django.utils.translation import gettext as _

from accounts.actor import Actor
from accounts.errors import NotFound, Stale
from audit import chain
from audit.vocabulary import Action
from facts.access import proposals
from facts.access.consents import consents
from facts.erasure import erase
from facts.models import Erasure, Fact


def give(actor: Actor, fact: Fact, categories: Collection[str]) -> None:
    """Call it inside `chain.writing`, once the person has seen the fact and each category."""
    person = actor.require_person()
    for category in categories:
        given = {"tenant": actor.tenant, "person": person, "via": actor.via}
        fact.consents.get_or_create(category=category, defaults=given)
    if categories:
        chain.record(
            actor, Action.CONSENT_GIVEN, target=fact.pk, subject=person.pk, version=fact.version
        )


def facts_resting_on(actor: Actor, category: str) -> list[UUID]:
    return list(consents(actor).filter(category=category).values_list("fact", flat=True))


def withdraw(
    actor: Actor,
    category: str,
    *,
    shown: Collection[str] | None = None,
    spared: Collection[str] = (),
    at_the_end: Callable[[Erasure], object] = lambda erasure: None,
) -> Erasure:
    """Erase the facts that rest on the person's consent, and the proposals that ask for more."""
    with chain.writing(actor):
        resting = facts_resting_on(actor, category)
        asking = [p for p in proposals.decidable(actor) if category in p.consent_categories]
        if not (resting or asking):
            raise NotFound(_("Nothing is kept under consent for this category."))
        if shown is not None and set(shown) != set(map(str, resting)):
            raise Stale(_("This changed after you saw it, so nothing was erased. Look again."))
        person = actor.require_person().pk

        def record(erasure: Erasure) -> None:
            chain.record(
                actor, Action.CONSENT_WITHDRAWN, subject=person, facts=resting, receipt=erasure.pk
            )
            at_the_end(erasure)

        return erase.erase_facts(
            actor, dict.fromkeys(resting), spared=spared, rejected=asking, at_the_end=record
        )
