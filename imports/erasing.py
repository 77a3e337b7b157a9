"""An erasure reaches the rows of unfinished imports, and what waits with a held fact."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from django.db.models import QuerySet
from django.dispatch import receiver

from accounts.models import Tenant
from audit.vocabulary import Action
from conversations.models import Conversation
from facts.erasure.texts import Passage, Sought, Text
from facts.models import Erasure, Fact, Proposal
from facts.signals import erasing, searching
from imports.actions import settle
from imports.outcomes import ERASED
from oversight.models.imports import ImportRow, RowKind, RowResult
from sentences import pairs
from sentences.passages import sentences_of

_SESSIONS = (RowKind.CONVERSATION, RowKind.RUN)
_PROSE = (*Fact.WORDS, "quote", "summary", "task_state")


@receiver(searching)
def offer_waiting_texts(
    tenant: Tenant, sought: Sought, person: UUID | None, **signal: object
) -> list[Text]:
    waiting = tenant.import_rows.filter(result=RowResult.WAITING)
    if person is None:
        rows = waiting.filter(scope_id=sought.scope)
    else:
        rows = waiting.filter(person_key__in=tenant.people.filter(pk=person).values("key"))
        rows = rows if sought.is_personal else rows.filter(kind__in=_SESSIONS)
    texts = [
        Text(
            "import_rows",
            row.pk,
            pairs.PERSON if row.kind in _SESSIONS else pairs.FACT,
            list(_sentences(row.content)),
        )
        for row in rows
    ]
    for proposal in _with_versions(tenant, [person] if person else []):
        quotes = [version["quote"] for version in (proposal.past or {})["versions"]]
        texts.append(Text("waiting_quotes", proposal.pk, pairs.PERSON, list(filter(None, quotes))))
    return texts


@receiver(erasing)
def drop_waiting_rows(
    erasure: Erasure, preview: bool, found: Sequence[Passage], **signal: object
) -> dict[str, int]:
    assert erasure.tenant is not None
    rows = _reached(erasure, erasure.tenant, found)
    go_later = erasure.action == Action.TENANT_ERASED  # In steps, with its other rows.
    count = rows.count() if preview or go_later else settle(rows, ERASED)
    return {"import_rows": count} if count else {}


@receiver(erasing)
def drop_waiting_sources(
    erasure: Erasure, preview: bool, found: Sequence[Passage], **signal: object
) -> dict[str, int]:
    """The versions that wait with a held fact lose their sources just as stored ones do."""
    assert erasure.tenant is not None
    quotes = {passage.text for passage in found if passage.store == "waiting_quotes"}
    if preview or not (quotes or erasure.action == Action.CONVERSATION_ERASED):
        return {}
    for proposal in _with_versions(erasure.tenant, erasure.reach["people"]):
        for version in (proposal.past or {})["versions"]:
            if version["conversation_key"] == str(erasure.target) or version["quote"] in quotes:
                version |= Fact.NO_SOURCE
        proposal.save(update_fields=["past"])
    return {}


def _reached(erasure: Erasure, tenant: Tenant, found: Sequence[Passage]) -> QuerySet[ImportRow]:
    waiting = tenant.import_rows.filter(result=RowResult.WAITING)
    match erasure.action:
        case Action.TENANT_ERASED:
            return waiting
        case Action.PERSON_ERASED | Action.MEMORY_ERASED:
            return waiting.filter(person_key=erasure.person_key)
        case Action.SCOPE_ERASED:
            return waiting.filter(scope_id=erasure.target)
        case Action.CONVERSATION_ERASED:
            theirs = waiting.filter(kind__in=_SESSIONS, person_key=erasure.person_key)
            return _named(theirs, tenant.conversations.filter(pk=erasure.target))
    return waiting.filter(pk__in=[each.row for each in found if each.store == "import_rows"])


def _named(rows: QuerySet[ImportRow], erased: QuerySet[Conversation]) -> QuerySet[ImportRow]:
    names = list(erased.values_list("agent__name", "name"))
    found = [row.pk for row in rows if (row.content["agent"], row.content["name"]) in names]
    return rows.filter(pk__in=found)


def _with_versions(tenant: Tenant, authors: Sequence[UUID]) -> QuerySet[Proposal]:
    return tenant.proposals.filter(author__in=authors, past__isnull=False)


def _sentences(value: object, *, is_prose: bool = False) -> Iterator[str]:
    """A row's own words, without its names, dates and codes."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _sentences(
                item, is_prose=name in _PROSE or (is_prose and "text" not in value)
            )
    elif isinstance(value, list):
        for item in value:
            yield from _sentences(item, is_prose=is_prose)
    elif is_prose and isinstance(value, str):
        yield from sentences_of(value)
