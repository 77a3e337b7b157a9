"""Removing what a sweep lists, with its receipt, event and journal entry. The chain is held."""

from collections import Counter
from operator import itemgetter
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from accounts.access import members
from accounts.actor import Actor
from accounts.models import Hold, Person, Tenant
from audit import chain
from audit.models import as_json
from audit.vocabulary import Action
from conversations.actions import forget, freshness, withheld
from facts import signals
from facts.actions import versions
from facts.erasure import bulk, texts
from facts.erasure.exposure import Exposure
from facts.erasure.stores import Sweep
from facts.models import Dispute, Erasure, Fact, Removal, Retirement, Tombstone, Unfinished

# Their rows are journalled by id, since what found them may be gone after a restore.
JOURNALLED_STORES = ("facts", "proposals", "summaries", "states", "turns", "steps", "notes")
# These erasures are of a person's own things, which a hold on one of their scopes covers in part.
_OF_A_PERSON = (Action.CONVERSATION_ERASED, Action.MEMORY_ERASED, Action.PERSON_ERASED)


def carry_out(actor: Actor, sweep: Sweep, now: Sweep | None = None, **journalled: Any) -> Erasure:
    """`now` is the part of the sweep to remove, if the caller is to `remove` the rest later."""
    erasure = receipt(sweep, preview=False)
    keep_if_held(erasure, now or sweep)
    _journal(actor, sweep.action, sweep, journalled)
    remove(actor, now or sweep)
    save_receipt(erasure)
    chain.record(
        actor,
        sweep.action,
        target=sweep.target,
        subject=sweep.person.pk if sweep.person else None,
        scope=sweep.scope.pk if sweep.scope else None,
        reason="requested" if actor.person or actor.credential else actor.via,
        receipt=erasure.pk,
        counts=erasure.counts,
        held=erasure.is_held,
    )
    return erasure


def carry_on(actor: Actor, erasure_id: UUID, sweep: Sweep) -> None:
    """Remove what an erasure's search has found, and add it to that erasure's receipt."""
    erasure, more = actor.tenant.erasures.get(pk=erasure_id), receipt(sweep, preview=False)
    erasure.reach = {name: sorted({*ids, *more.reach[name]}) for name, ids in erasure.reach.items()}
    totals = Counter(erasure.counts)
    totals.update(more.counts)
    erasure.counts = dict(totals)
    keep_if_held(erasure, sweep)
    _journal(actor, Action.COPIES_ERASED, sweep, {})
    remove(actor, sweep)
    save_receipt(erasure)
    chain.record(
        actor,
        Action.COPIES_ERASED,
        target=sweep.target,
        subject=next(iter(sweep.others)) if len(sweep.others) == 1 else None,
        receipt=erasure.pk,
        counts=more.counts,
        held=erasure.is_held,
    )


def receipt(sweep: Sweep, *, preview: bool) -> Erasure:
    """An unsaved receipt. Unless it is a preview, the stores above this app do their part now."""
    people = [*Person.across_tenants.filter(pk__in=sweep.others), *filter(None, [sweep.person])]
    erasure = Erasure(
        tenant=sweep.tenant,
        action=sweep.action,
        target=sweep.target,
        person_key=sweep.person.key if sweep.person else "",
        reach=as_json(
            {
                "people": sorted({person.pk for person in people}),
                "person_keys": sorted({person.key for person in people}),
                "scopes": sorted(sweep.scope_ids()),
            }
        ),
        counts=sweep.counts(),
    )
    told = signals.erasing.send(Erasure, erasure=erasure, preview=preview, found=sweep.passages)
    for _receiver, counts in told:
        erasure.counts |= counts
    if preview and must_keep_copy(erasure):
        erasure.held_copy = {}
    return erasure


def save_receipt(erasure: Erasure) -> None:
    # Only SQLite's files are ours to compact.
    erasure.scrubbed_at = None if connection.vendor == "sqlite" else timezone.now()
    erasure.save()


def holds_on(erasure: Erasure) -> list[Hold]:
    assert erasure.tenant is not None
    reach = erasure.reach
    return list(members.holds_on(erasure.tenant, reach["person_keys"], reach["scopes"]))


def reaches_someone_restricted(erasure: Erasure) -> bool:
    """A restriction keeps a person's words from every erasure but their own."""
    if not (others := set(erasure.reach["person_keys"]) - {erasure.person_key}):
        return False
    restricted = members.restricted_keys().filter(person_key__in=others)
    return Person.across_tenants.filter(pk__in=erasure.reach["people"], key__in=restricted).exists()


def must_keep_copy(erasure: Erasure) -> bool:
    return bool(holds_on(erasure)) or reaches_someone_restricted(erasure)


def keep_if_held(erasure: Erasure, sweep: Sweep) -> None:
    """Under a hold the rows still go, so no query can show them; compliance keeps one copy."""
    if must_keep_copy(erasure):
        earlier, more = erasure.held_copy or {}, _covered(erasure, sweep)
        erasure.held_copy = {store: earlier.get(store, []) + rows for store, rows in more.items()}


def unfinished_and_held(tenant: Tenant) -> list[Unfinished]:
    """The large erasures that have yet to copy some of their rows."""
    found = tenant.unfinished.select_related("erasure").defer("erasure__held_copy")
    return [each for each in found if must_keep_copy(each.erasure)]


def _keep_for_unfinished(sweep: Sweep) -> None:
    """Copy a large erasure's rows as they go, be it in its own step or by another erasure."""
    for unfinished in unfinished_and_held(sweep.tenant):
        erasure = unfinished.erasure
        part = Sweep(sweep.tenant, Action(erasure.action), erasure.target)
        for store, rows in bulk.rows(unfinished, part.action, part.target).items():
            if hasattr(sweep, store):  # Fingerprints are not copied.
                going = getattr(sweep, store) | sweep.cut(store)
                setattr(part, store, rows.filter(pk__in=going.values("pk")))
        copy = _covered(erasure, part)
        # `hide` has stopped the facts. Their last versions say how they stood before.
        last = {row["id"]: row for row in sorted(copy["versions"], key=itemgetter("version"))}
        for fact in copy["facts"]:
            before = last.get(fact["id"], fact)
            fact.update(retired_at=before["retired_at"], retirement=before["retirement"])
        if any(copy.values()):
            sweep.tenant.held_parts.create(erasure=erasure, rows=copy)
            # The hold may have been placed after the first step.
            sweep.tenant.erasures.filter(pk=erasure.pk, held_copy__isnull=True).update(held_copy={})


def _covered(erasure: Erasure, sweep: Sweep) -> dict[str, list[dict[str, Any]]]:
    scopes = {hold.scope_id for hold in holds_on(erasure)}
    is_partly_held = sweep.action in _OF_A_PERSON and None not in scopes
    return {
        store: [row for row in rows if not is_partly_held or row.get("scope_id") in scopes]
        for store, rows in sweep.copy().items()
    }


def hide(facts: QuerySet[Fact]) -> None:
    """Take facts out of every query, until a later transaction deletes them.

    They are stopped as well, which frees their topics and keeps agents from writing them back.
    """
    Fact.history.filter(id__in=facts.values("pk")).update(is_erased=True)
    facts.update(is_erased=True, retired_at=timezone.now(), retirement=Retirement.BY_PERSON)


def unhide(**where: Any) -> None:
    """Let a sweep find hidden facts. The same transaction must go on to remove them."""
    hidden = Fact.including_erased.filter(is_erased=True, **where)
    Fact.history.model.objects.filter(id__in=hidden.values("pk")).update(is_erased=False)
    hidden.update(is_erased=False)


def remove(actor: Actor, sweep: Sweep) -> None:
    _keep_for_unfinished(sweep)
    _delete_conversations(actor, sweep)
    for versions_kept, blank in ((sweep.sources, Fact.NO_SOURCE), (sweep.quotes, {"quote": ""})):
        for fact_id, version in versions_kept.values_list("id", "version"):
            sweep.tenant.facts.filter(pk=fact_id, version=version).update(**blank)
        versions_kept.update(**blank)
    for fact in sweep.facts.select_related("scope"):
        versions.reopen_proposals(fact)
        if fact.pk != sweep.target:
            _record_fact(actor, fact, sweep)
    Dispute.objects.filter(proposal__in=sweep.proposals).delete()
    sweep.notes.delete()
    sweep.recalls.delete()
    sweep.proposals.delete()
    sweep.facts.delete()  # With each go its versions, its vector and the disputes that it raised.
    Removal.across_tenants.bulk_create(sweep.removals)
    Tombstone.across_tenants.bulk_create(sweep.tombstones)
    _stop_writers(actor, sweep)


def _delete_conversations(actor: Actor, sweep: Sweep) -> None:
    keys = {passage.key for passage in sweep.passages}

    def goes(row: UUID, passage: str) -> bool:
        return texts.key_of(sweep.tenant, row, passage) in keys

    turns = sweep.cut("turns")
    if sweep.action not in (Action.PERSON_ERASED, Action.TENANT_ERASED):
        for going in (sweep.turns, turns):
            freshness.drop_replies_after(going)
            withheld.journal(actor, going.values_list("conversation", "number"))
    forget.cut_turns(turns, goes)
    forget.cut_steps(sweep.cut("steps"), goes)
    forget.cut_summaries(sweep.cut("summaries"), goes)
    forget.cut_states(sweep.cut("states"), goes)
    sweep.steps.delete()
    sweep.turns.delete()
    forget.drop_summaries(sweep.summaries)
    forget.drop_state(sweep.states)
    forget.blank(sweep.conversations)


def _stop_writers(actor: Actor, sweep: Sweep) -> None:
    if sweep.latest_recalls:
        chain.warn_readers(actor)  # A recall that is recorded from here on starts again.
    # Recalls take no lock, so more may have been given the facts since the sweep looked.
    late = [Exposure(sweep.tenant, recalls) for recalls in sweep.latest_recalls]
    known = {each for exposure in sweep.exposures for each in exposure.latest}
    for exposure in (*sweep.exposures, *(each for each in late if not each.latest <= known)):
        exposure.stop_writers()


def _journal(actor: Actor, action: Action, sweep: Sweep, details: dict[str, Any]) -> None:
    stores = JOURNALLED_STORES if sweep.action in (Action.FACT_ERASED, Action.SCOPE_ERASED) else ()
    chain.outlive_restore(
        actor,
        action,
        target=sweep.target,
        rows={name: list(getattr(sweep, name).values_list("pk", flat=True)) for name in stores},
        passages=[[each.store, each.row, each.key] for each in sweep.passages],
        quotes=list(sweep.quotes.values_list("id", "version")),
        removals=[removal.as_journalled() for removal in sweep.removals],
        tombstones=[[stone.digest, stone.expires_at] for stone in sweep.tombstones],
        **details,
    )


def _record_fact(actor: Actor, fact: Fact, sweep: Sweep) -> None:
    """An event of its own, so that the tenant's indexes hear of each fact that went."""
    chain.record(
        actor,
        Action.FACT_ERASED,
        target=fact.pk,
        subject=versions.subject_of(fact),
        scope=fact.scope_id,
        reason=sweep.action,
    )
