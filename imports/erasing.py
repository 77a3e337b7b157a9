"""An erasure reaches the rows of unfinished imports, and what waits with a held fact."""

from collections.abc import Iterator

from django.db.models import Q, QuerySet
from django.dispatch import receiver

from accounts.models import Tenant
from audit.vocabulary import Action
from conversations.models import Conversation
from facts.models import Erasure, Fact
from facts.reader import reader
from facts.signals import erasing
from imports.actions import settle
from imports.outcomes import ERASED
from oversight.models.imports import ImportRow, RowKind, RowResult
from sentences.echoes import Echoes

_SESSIONS = (RowKind.CONVERSATION, RowKind.RUN)


@receiver(erasing)
def drop_waiting_rows(erasure: Erasure, preview: bool, **signal: object) -> dict[str, int]:
    assert erasure.tenant is not None
    rows = _reached(erasure, erasure.tenant)
    count = rows.count() if preview else settle(rows, ERASED)
    return {"import_rows": count} if count else {}


def _reached(erasure: Erasure, tenant: Tenant) -> QuerySet[ImportRow]:
    waiting = tenant.import_rows.filter(result=RowResult.WAITING)
    match erasure.action:
        case Action.TENANT_ERASED:
            return waiting
        case Action.PERSON_ERASED | Action.MEMORY_ERASED:
            return waiting.filter(person_key=erasure.person_key)
        case Action.SCOPE_ERASED:
            return waiting.filter(scope_id=erasure.target)
        case Action.FACT_ERASED if erasure.person_key:
            return _repeating(waiting.filter(person_key=erasure.person_key), erasure)
        case Action.FACT_ERASED:
            said = Q(kind__in=_SESSIONS, person_key__in=erasure.reach["person_keys"])
            nearby = waiting.filter(said | Q(scope_id__in=erasure.reach["scopes"]))
            return _repeating(nearby, erasure)
        case Action.CONVERSATION_ERASED:
            theirs = waiting.filter(kind__in=_SESSIONS, person_key=erasure.person_key)
            return _named(theirs, tenant.conversations.filter(pk=erasure.target))
    return waiting.none()


def _named(rows: QuerySet[ImportRow], erased: QuerySet[Conversation]) -> QuerySet[ImportRow]:
    names = list(erased.values_list("agent__name", "name"))
    found = [row.pk for row in rows if (row.content["agent"], row.content["name"]) in names]
    return rows.filter(pk__in=found)


def _repeating(rows: QuerySet[ImportRow], erasure: Erasure) -> QuerySet[ImportRow]:
    if not (nearby := list(rows)):
        return rows.none()
    echoes = _echoes(erasure)
    found = [row.pk for row in nearby if any(map(echoes.found_in, _texts(row.content)))]
    return rows.filter(pk__in=found)


@receiver(erasing)
def drop_waiting_sources(erasure: Erasure, preview: bool, **signal: object) -> dict[str, int]:
    """The versions that wait with a held fact lose their sources just as stored ones do."""
    assert erasure.tenant is not None
    if preview or erasure.action not in (Action.FACT_ERASED, Action.CONVERSATION_ERASED):
        return {}
    theirs = erasure.tenant.proposals.filter(author__in=erasure.reach["people"])
    if not (with_versions := theirs.filter(past__isnull=False)):
        return {}
    echoes = _echoes(erasure)
    for proposal in with_versions:
        assert proposal.past is not None
        for version in proposal.past["versions"]:
            is_from_it = version["conversation_key"] == str(erasure.target)
            if is_from_it or echoes.found_in(version["quote"]):
                version |= Fact.NO_SOURCE
        proposal.save(update_fields=["past"])
    return {}


def _echoes(erasure: Erasure) -> Echoes:
    wordings = Fact.history.filter(id=erasure.target).values_list(*Fact.WORDS, "quote")
    models = reader().models
    return Echoes(
        set(_texts(list(wordings))),
        rare_words=bool(erasure.person_key),
        vocabulary=models.english_vocabulary._tokenizer if models else None,
    )


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif value and isinstance(value, str):
        yield value
