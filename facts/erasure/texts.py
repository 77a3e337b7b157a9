"""What a search looks for, the texts that it reads, and the passages that it finds in them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, Self
from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.models import Scope, Tenant
from audit.models import Event
from conversations import passages as splitting
from conversations.models import TurnRole
from facts import signals
from facts.erasure.exposure import belonging_to
from facts.models import Fact, FactType, ProposalStatus
from sentences import copies, pairs
from sentences.passages import sentences_of
from sentences.words import terms

SHORTEST_QUOTE = 3  # In content words. A shorter one may be anyone's.


class Wording(NamedTuple):
    text: str
    is_statement: bool  # Anything else, such as a procedure's step, is sought word for word.


@dataclass(frozen=True)
class Sought:
    """The wordings erased from one scope, and the people who may have repeated them."""

    scope: UUID
    is_personal: bool
    wordings: list[Wording]
    people: Collection[UUID] = ()

    @classmethod
    def of(cls, scope: Scope, contents: Iterable[Any], people: Collection[UUID]) -> Self:
        wordings: dict[str, bool] = {}
        for each in contents:
            quote = [each.quote] if len(terms(each.quote)) >= SHORTEST_QUOTE else []
            for text in (*each.steps, *each.pitfalls, *quote):
                wordings.setdefault(text, False)
            if each.type != FactType.PROCEDURE:  # Its text says only when to use it.
                wordings[each.text] = True
        return cls(scope.pk, scope.is_personal, list(map(Wording._make, wordings.items())), people)

    @property
    def owners(self) -> list[UUID | None]:
        """None stands for what is nobody's: a shared scope's proposals, and agents' own jobs."""
        return [*self.people, *([] if self.is_personal else [None])]


@dataclass(frozen=True)
class Text:
    store: str  # As `Sweep` names it.
    row: Any
    speaker: str  # One of the markers in `pairs`.
    passages: list[str]
    vectors: dict[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Passage:
    """Part of a row that states what was erased. The journal keeps the first three fields."""

    store: str
    row: Any
    key: str
    text: str = ""
    person: UUID | None = None
    is_doubtful: bool = False


def key_of(tenant: Tenant, row: Any, passage: str) -> str:
    """Names a passage in a form or a journal, without its words."""
    return tenant.keyed_hash("passage", row, passage)[:24]


def of_owner(
    tenant: Tenant, sought: Sought, person: UUID | None, before: datetime, model: str
) -> list[Text]:
    """Every text of one person's that may hold a copy. `model` is the one that reads today."""
    texts = [
        *_conversations(tenant, owned_by(tenant, person), before, model),
        *_memory(tenant, sought, person, before),
    ]
    asked: Any = signals.searching.send(Text, tenant=tenant, sought=sought, person=person)
    return texts + [text for _receiver, more in asked for text in more]


def owned_by(tenant: Tenant, person: UUID | None) -> Q:
    return Q(person=person) if person else belonging_to((), and_jobs_of=tenant)


def _conversations(tenant: Tenant, theirs: Q, before: datetime, model: str) -> Iterator[Text]:
    conversations = tenant.conversations.filter(theirs, created_at__lte=before)
    for pk, summary, state in conversations.values_list("pk", "summary", "state"):
        yield Text("summaries", pk, pairs.ASSISTANT, sentences_of(summary))
        yield Text("states", pk, pairs.ASSISTANT, splitting.of_state(state))
    turns = tenant.turns.filter(conversation__in=conversations, created_at__lte=before)
    for pk, role, text, read_by, vectors in turns.values_list(
        "pk", "role", "text", "encoded_by", "vectors"
    ):
        speaker = pairs.PERSON if role == TurnRole.USER else pairs.ASSISTANT
        sentences = sentences_of(text)
        encoded = copies.decode(sentences, bytes(vectors)) if read_by == model else {}
        yield Text("turns", pk, speaker, sentences, encoded)
    steps = tenant.steps.filter(theirs, created_at__lte=before)
    for pk, text, tool, run in steps.values_list("pk", "text", "tool", "run"):
        yield Text("steps", pk, pairs.ASSISTANT, [*sentences_of(text), *filter(None, (tool, run))])


def _memory(
    tenant: Tenant, sought: Sought, person: UUID | None, before: datetime
) -> Iterator[Text]:
    if sought.is_personal or person is None:
        nearby = Q(author=person) if person else Q(scope=sought.scope)
        pending = tenant.proposals.filter(
            nearby, status=ProposalStatus.PENDING, created_at__lte=before
        )
        for each in pending:
            quote = "" if each.quote in each.text else each.quote
            said = filter(None, (each.text, *each.steps, *each.pitfalls, quote))
            yield Text("proposals", each.pk, pairs.FACT, list(said))
    if person is None:
        return
    if sought.is_personal:
        for fact in other_facts(tenant, sought, person).filter(created_at__lte=before):
            yield Text("facts", fact.pk, pairs.FACT, [fact.text])
    quoting = Fact.history.filter(author=person, history_date__lte=before).exclude(quote="")
    for pk, quote in quoting.values_list("pk", "quote"):
        yield Text("quotes", pk, pairs.PERSON, sentences_of(quote))
    # An outer join, so that PostgreSQL starts from the person's events and not from every note.
    events = Event.objects.filter(subject=person, at__lte=before)
    for pk, text in events.values_list("note", "note__text"):
        if pk:
            yield Text("notes", pk, pairs.ASSISTANT, sentences_of(text))


def other_facts(tenant: Tenant, sought: Sought, person: UUID) -> QuerySet[Fact]:
    """Their other agents' facts, and retired ones. What is in use beside an erased fact stays."""
    scopes = Scope.across_tenants.filter(person=person).values_list("pk", flat=True)
    theirs = tenant.facts.filter(scope__in=list(scopes))
    return theirs.exclude(Fact.live(), scope=sought.scope).exclude(type=FactType.PROCEDURE)
