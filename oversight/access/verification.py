"""Checking a live chain, and that the facts agree with it.

It takes no lock. Events never change, and each fact is read in one statement with its event, so
a write made meanwhile cannot look like a fault.
"""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery

from accounts.actor import Actor
from accounts.models import Tenant
from audit import checkpoints, journal, recovery
from audit.hashing import GENESIS, commitment
from audit.models import Chain, Event
from audit.proof import Report, check_events
from audit.signing import Keyring, Statement
from audit.vocabulary import Action
from database.batches import batches, each_row
from facts.models import Fact, Unfinished
from oversight.access.history import in_batches

_LABELS = {"commitment": "text", "expires_at": "expiry", "retired": "retirement"}


def verify_own(actor: Actor) -> Report:
    actor.require_compliance()
    return verify(actor.tenant.pk, checkpoints.keyring())


def verify(tenant_id: UUID, keys: Keyring, elsewhere: Sequence[Statement] = ()) -> Report:
    """For the operator: a chain outlives its tenant, so there may be no actor to ask as."""
    tenant = Tenant.objects.filter(pk=tenant_id).first()
    report = Report(tenant.slug if tenant else str(tenant_id))
    # Checkpoints are read first, so that none can be newer than the chain as it is read below.
    statements = checkpoints.kept(tenant_id, keys, report)
    statements += [s for s in elsewhere if s["tenant"] == str(tenant_id) and s not in statements]
    row = Chain.objects.filter(pk=tenant_id).first() or Chain(pk=tenant_id, head=GENESIS)
    events = Event.objects.filter(chain=tenant_id)
    bodies = (
        event.body() | {"hash": event.hash}
        for batch in in_batches(events.filter(sequence__lte=row.length))
        for event in batch
    )
    check_events(bodies, report, length=row.length, head=row.head, statements=statements)
    if events.filter(Q(sequence__gt=F("chain__length")) | Q(sequence=0)).exists():
        report.fail("There are events beyond the ends of the chain.")
    _check_facts(tenant_id, events, report)
    _check_versions(tenant_id, events, report)
    _check_none_is_missing(tenant_id, events, report)
    _check_journal(row, events, report)
    return report


def _check_journal(row: Chain, events: QuerySet[Event], report: Report) -> None:
    if journal.is_incomplete(row.pk, row.journal_position):
        report.fail("The journal is behind the database. A restore would undo erasures.")
    elif row.length and recovery.is_behind(row):
        report.notes.append("The database is behind the journal. It catches up before it serves.")
    if loss := events.filter(action=Action.JOURNAL_LOST).order_by("sequence").last():
        report.notes.append(f"Part of the journal was lost, as event {loss.sequence} records.")


def _check_facts(tenant_id: UUID, events: QuerySet[Event], report: Report) -> None:
    attesting = events.filter(~Q(commitment="") | Q(action=Action.FACT_ERASED))
    last = attesting.filter(target=OuterRef("pk")).order_by("-sequence").values("pk")[:1]
    facts = Fact.across_tenants.filter(tenant=tenant_id).annotate(last_event=Subquery(last))
    report.count("facts", 0)
    for batch in batches(facts):
        by_id = events.in_bulk([fact.last_event for fact in batch if fact.last_event])
        for fact in batch:
            if problem := _disagreement(fact, by_id.get(fact.last_event)):
                report.fail(f"Fact {fact.pk} {problem}.")
        report.count("facts", len(batch))


def _disagreement(fact: Fact, event: Event | None) -> str:
    if event is None:
        return "was added with no event"
    if event.action == Action.FACT_ERASED:
        return f"is back after its erasure in event {event.sequence}"
    recorded = vars(event) | event.details
    changed = [
        _LABELS.get(name, name.replace("_", " "))
        for name, value in fact.attestation().items()
        if recorded.get(name) != value
    ]
    return f"differs from event {event.sequence} in its {', '.join(changed)}" if changed else ""


def _check_versions(tenant_id: UUID, events: QuerySet[Event], report: Report) -> None:
    """History shows old wordings from these rows, so they too are checked against the chain."""
    made = events.filter(target=OuterRef("id"), version=OuterRef("version")).exclude(commitment="")
    key = Fact.across_tenants.filter(pk=OuterRef("id")).values("commitment_key")
    versions = Fact.history.filter(tenant=tenant_id).annotate(
        committed=Subquery(made.values("commitment")[:1]), key=Subquery(key)
    )
    for past in each_row(versions):
        if not past.key or commitment(past.key, Fact.words_of(past)) != past.committed:
            report.fail(f"Version {past.version} of fact {past.id} is not what was recorded.")


def _check_none_is_missing(tenant_id: UUID, events: QuerySet[Event], report: Report) -> None:
    kept = Fact.including_erased.filter(pk=OuterRef("target"), tenant=tenant_id)
    if not Unfinished.across_tenants.filter(tenant=tenant_id).exists():
        kept = kept.filter(is_erased=False)
    erased = events.filter(target=OuterRef("target"), action=Action.FACT_ERASED)
    missing = events.filter(~Exists(kept), ~Exists(erased), action=Action.FACT_STORED)
    for fact_id in missing.values_list("target", flat=True):
        report.fail(f"Fact {fact_id} was removed with no event.")
