"""Saving an imported fact with its earlier versions and dates. Call it inside `chain.writing`."""

from itertools import pairwise
from typing import Any
from uuid import UUID

from django.utils import timezone

from accounts.actor import Actor
from accounts.models import User
from audit import chain
from audit.vocabulary import Action
from facts.actions import versions
from facts.drafts import Columns, Past
from facts.gate import Verdict
from facts.models import Content, Fact

# A restatement moves dates without making a version. A difference in any of these makes one.
_VERSIONED = (*Content.WORDS, *Content.SETTINGS, *Fact.FLAGS, "retired_at")


def save(actor: Actor, fact: Fact, past: Past, **details: Any) -> None:
    """Save a new fact. Each version keeps its date, and has an event dated now."""
    was_just_approved, approver_id = fact.vouched, fact.approver_id
    _fill(fact, past.keeping)
    fact.vouched |= was_just_approved
    history = [_version(fact, **columns) for columns in past.versions]
    if not history or fact.differs(history[-1], _VERSIONED):
        fact.approver_id = approver_id or fact.approver_id
        change = fact.retirement or (Action.FACT_UPDATED if history else Action.FACT_STORED)
        maker = actor.author_ids.agent or actor.author_ids.person
        history.append(_version(fact, change, timezone.now(), maker))
    for number, version in enumerate(history, 1):
        version.version = number
    fact.version = len(history)
    fact.save_without_historical_record()  # type: ignore[attr-defined]
    Fact.history.bulk_history_create(history[:1])
    Fact.history.bulk_history_create(history[1:], update=True)

    # No agent here could know an earlier version, so its event says that it has expired.
    attested = [
        version.attestation() | {"expires_at": following._history_date}  # type: ignore[attr-defined]
        for version, following in pairwise(history)
    ]
    for attestation in (*attested, fact.attestation()):
        action = Action.FACT_RETIRED if attestation["retired"] else Action.FACT_UPDATED
        chain.record(
            actor,
            Action.FACT_STORED if attestation["version"] == 1 else action,
            subject=versions.subject_of(fact),
            **attestation,
            **details,
        )


def save_retired(actor: Actor, verdict: Verdict, past: Past) -> Fact:
    """Save a fact that arrives out of use, and so takes no topic or room from another."""
    fact = verdict.candidate
    assert fact is not None
    if fact.scope._state.adding:
        fact.scope.save()
    save(actor, fact, past, origin=fact.origin, evidence=fact.evidence, type=fact.type)
    verdict.reading.index_for(fact).save(force_insert=True)
    return fact


def _version(
    fact: Fact, change: str, changed_at: Any, changed_by: UUID | None, **columns: Any
) -> Fact:
    version = Fact(**{f.attname: getattr(fact, f.attname) for f in Fact._meta.concrete_fields})
    _fill(version, columns)
    vars(version).update(  # What django-simple-history reads.
        _change_reason=change,
        _history_date=Fact._meta.get_field("created_at").to_python(changed_at),
        _history_user=User(pk=changed_by) if changed_by else None,
    )
    return version


def _fill(fact: Fact, columns: Columns) -> None:
    fields = {field.attname: field for field in Fact._meta.concrete_fields}
    for name, value in columns.items():
        setattr(fact, name, fields[name].to_python(value))
