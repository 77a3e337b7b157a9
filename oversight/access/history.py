"""Searching a tenant's chain, and putting names and words to its ids."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Any, Self
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actor import Actor
from accounts.errors import Invalid
from accounts.models import Agent, Person, Scope
from audit.models import Event, as_json
from audit.vocabulary import Action
from facts.models import Fact

BATCH = 500
ACTIONS = frozenset(Action.values) | {code.partition(".")[0] for code in Action.values}
FIRST_DAY, LAST_DAY = date(2000, 1, 1), date(2999, 12, 31)
# What is typed beside these is the staff's own account of their work, and no one's memory.
STAFF_ACTIONS = ("staff.", "export.", "hold.", "request.")


@dataclass(frozen=True)
class Filters:
    """`action` is a code such as "fact.stored", or a family such as "fact". `end` is excluded."""

    person: UUID | None = None
    agent: UUID | None = None
    scope: UUID | None = None
    fact: UUID | None = None
    action: str = ""
    start: datetime | None = None
    end: datetime | None = None

    def between(self, since: date | None, until: date | None) -> Self:
        """From the start of one day to the end of another, in the current time zone."""
        for field, day in (("since", since), ("until", until)):
            if day and not FIRST_DAY <= day <= LAST_DAY:
                raise Invalid(field, _("Enter a date between the years 2000 and 2999."))
        if since and until and since > until:
            raise Invalid("until", _("The last day cannot be before the first."))
        start = _midnight(since) if since else None
        end = _midnight(until + timedelta(days=1)) if until else None
        return replace(self, start=start, end=end)

    def to_json(self) -> dict[str, str]:
        return as_json({name: value for name, value in asdict(self).items() if value})

    @classmethod
    def from_json(cls, stored: Mapping[str, str]) -> Self:
        moment = datetime.fromisoformat
        parsers: dict[str, Any] = {"action": str, "start": moment, "end": moment}
        return cls(**{name: parsers.get(name, UUID)(value) for name, value in stored.items()})


@dataclass(frozen=True)
class Entry:
    """An event, with whatever its ids still stand for. What has been erased is None."""

    event: Event
    person: Person | None
    agent: Agent | None
    subject: Person | None
    scope: Scope | None
    target_agent: Agent | None
    version: Any  # Of the fact, as the event left it. Its words need a stated reason.
    previous: Any  # The version before, if its words were different.
    note: str

    @property
    def is_staff_work(self) -> bool:
        return self.event.action.startswith(STAFF_ACTIONS)

    @property
    def has_text(self) -> bool:
        return bool(self.version or (self.note and not self.is_staff_work))

    @property
    def whose_text(self) -> set[UUID | None]:
        """Whose words showing this entry's text would show. None is an agent's alone."""
        if not self.has_text:
            return set()
        return {self.event.subject, *([self.previous.author_id] if self.previous else [])}

    @property
    def source_name(self) -> str:
        if self.version is None:
            return ""
        past = self.version
        parts = {"conversation": past.conversation, "run": past.run, "tool": past.tool}
        named = [f"{kind} {name}" for kind, name in parts.items() if name]
        return ", ".join([*named, *([f"turn {past.turn}"] if past.turn and named else [])])

    def row(self, *, with_text: bool) -> dict[str, Any]:
        """As a line of an export."""
        text = {
            "text": wording(self.version),
            "previous_text": wording(self.previous),
            "source_name": self.source_name,
            "note": self.note,
        }
        return {
            **self.event.body(),
            "hash": self.event.hash,
            "person_name": self.person and self.person.external_id,
            "agent_name": self.agent and self.agent.name,
            "subject_name": self.subject and self.subject.external_id,
            "scope_name": self.scope and self.scope.name,
            **{column: (with_text and words) or None for column, words in text.items()},
        }


def whose_text(entries: Sequence[Entry]) -> set[UUID | None]:
    return {person for entry in entries for person in entry.whose_text}


def wording(version: Any) -> str:
    """A version's words on one line: a procedure has steps and pitfalls too."""
    return " · ".join([version.text, *version.steps, *version.pitfalls]) if version else ""


def events(actor: Actor, filters: Filters) -> QuerySet[Event]:
    actor.require_compliance()
    found = Event.objects.filter(chain=actor.tenant.pk)
    if filters.person:
        found = found.filter(Q(subject=filters.person) | Q(person=filters.person))
    if agent := filters.agent:
        its_memory = Q(scope__in=actor.tenant.scopes.filter(agent=agent).values("pk"))
        about_it = Q(target=agent) | Q(details__for_agent=str(agent))
        found = found.filter(Q(agent=agent) | about_it | its_memory)
    if filters.scope:
        found = found.filter(scope=filters.scope)
    if filters.fact:
        found = found.filter(Q(target=filters.fact) | Q(details__fact=str(filters.fact)))
    if filters.action:
        found = found.filter(Q(action=filters.action) | Q(action__startswith=f"{filters.action}."))
    if filters.start:
        found = found.filter(at__gte=filters.start)
    if filters.end:
        found = found.filter(at__lt=filters.end)
    return found


def in_batches(found: QuerySet[Event]) -> Iterator[list[Event]]:
    """Oldest first. No cursor stays open between batches, so none holds up SQLite's upkeep."""
    after = 0
    while batch := list(found.filter(sequence__gt=after).order_by("sequence")[:BATCH]):
        yield batch
        after = batch[-1].sequence


def describe(actor: Actor, batch: Sequence[Event]) -> list[Entry]:
    """Show an entry's text only after `reading.record_reading` for `whose_text`."""
    actor.require_request_handler()
    tenant = actor.tenant
    people = _by_id(tenant.people.all(), batch, "person", "subject")
    agents = _by_id(tenant.agents.all(), batch, "agent", "target")
    scopes = _by_id(tenant.scopes.select_related("agent"), batch, "scope")
    notes = dict(tenant.notes.filter(event__in=batch).values_list("event", "text"))
    versions = _versions(actor, [event for event in batch if event.commitment])
    entries = []
    for event in batch:
        version = versions.get((event.target, event.version)) if event.commitment else None
        previous = None
        if version and event.action == Action.FACT_UPDATED:
            previous = versions.get((event.target, version.version - 1))
        entries.append(
            Entry(
                event,
                person=people.get(event.person),
                agent=agents.get(event.agent),
                subject=people.get(event.subject),
                scope=scopes.get(event.scope),
                target_agent=agents.get(event.target),
                version=version,
                previous=previous if wording(previous) != wording(version) else None,
                note=notes.get(event.pk, ""),
            )
        )
    return entries


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, timezone.get_current_timezone())


def _by_id(rows: QuerySet[Any], batch: Sequence[Event], *columns: str) -> dict[Any, Any]:
    ids = {getattr(event, column) for event in batch for column in columns} - {None}
    return {row.pk: row for row in rows.filter(pk__in=ids)}


def _versions(actor: Actor, batch: Sequence[Event]) -> dict[Any, Any]:
    numbers = {event.version - back for event in batch if event.version for back in (0, 1)}
    found = Fact.history.filter(
        tenant=actor.tenant, id__in={event.target for event in batch}, version__in=numbers
    )
    return {(past.id, past.version): past for past in found}
