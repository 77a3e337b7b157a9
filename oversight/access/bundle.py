"""Everything kept about one person, as JSON or one table. Its lists are read as they are sent."""

import io
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from defusedcsv import csv
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from accounts.access import scopes
from accounts.actor import Actor
from accounts.models import Agent, CredentialKind, Pause, Person
from audit import checkpoints
from audit.models import as_json
from audit.signing import Signer
from conversations.access import unhidden
from facts.access import facts
from facts.models import Content, Fact, Proposal
from oversight import seals
from oversight.access.staff_reads import require_self_or_handler, staff_reads
from oversight.streaming import Row, Rows, chunks

FORMAT = "memoryadmin.person"
VERSION = 1
CSV_COLUMNS = ("record", "id", "user", "agent", "date", "text", "state", "expires_at", "details")

_CONTENT = (*Content.WORDS, *Content.SETTINGS, "origin", "evidence", "said_at")
_KEEPING = (
    *("version", "pinned", "all_agents", "vouched", "created_at", "confirmed_at"),
    *("expires_at", "expiry_is_persons", "retired_at", "retirement"),
)
_CONVERSATION = (
    *("id", "name", "mode", "mode_is_persons", "turn_count", "state", "active_at"),
    *("summary", "summary_through", "summarised_at", "verbatim_after"),
)
_TURN = ("number", "role", "text", "mode", "is_sensitive", "created_at")
_VERSION_ORDER = ("created_at", "id", "version")
# What an import takes on trust only when it is sealed.
_SEALED = ("facts", "shared_facts", "proposals", "pauses")


def bundle(actor: Actor, person: Person) -> Row:
    """For the person, or whoever handles their request. The caller puts the read on the record."""
    require_self_or_handler(actor, person)
    tenant = actor.tenant
    kept: Row = {
        "format": FORMAT,
        "version": VERSION,
        "created_at": as_json(timezone.now()),
        "organisation": tenant.name,
        "user": person.external_id,
        "name": person.name,
        "email": person.email,
        "facts": _facts(person),
        "shared_facts": _shared_facts(person),
        "proposals": _proposals(person),
        "conversations": _conversations(person),
        "trace_steps": _rows(
            person.steps.filter(unhidden(person.tenant, person)),
            "id",
            "run",
            "kind",
            "tool",
            "text",
            "result",
        ),
        "recalls": _recalls(Actor(tenant, actor.via, person)),
        "staff_reads": Rows(staff_reads(actor, person), _each(_read), order=("sequence",)),
        "pauses": _rows(
            tenant.pauses.filter(Pause.standing(), person_key=person.key),
            *("id", "mode", "until", "is_restriction"),
        ),
        "consents": Rows(person.consents.values("fact", "category", "via", "created_at")),
        "connections": _rows(
            person.credentials.filter(kind=CredentialKind.USER).exclude(name=""),
            *("id", "name", "last_used_at", "expires_at", "revoked_at"),
        ),
        "retention_days": {
            "conversations": tenant.policy.conversation_days,
            "trace_steps": tenant.policy.trace_days,
            "recalls": tenant.policy.recall_days,
            "retired_facts": Fact.GRACE.days,
            "proposals": Proposal.LIFE.days,
        },
    }
    signer = checkpoints.signer()
    return kept | {name: _sealed(signer, person, name, kept[name]) for name in _SEALED}


def csv_chunks(kept: Row) -> Iterator[bytes]:
    """A row for each record. What has no column of its own is JSON in `details`."""
    rows = (_cells(kept["user"], record, row) for record, row in _records(kept))
    # Without the byte order mark, Excel reads UTF-8 as a legacy encoding.
    return chunks(chain(["\ufeff", _line(CSV_COLUMNS)], map(_line, rows)))


def _cells(user: str, record: str, row: Row) -> list[Any]:
    row = row | {"record": record, "user": user}
    row["date"] = row.pop("created_at", None)
    cells = [row.pop(column, None) for column in CSV_COLUMNS[:-1]]
    return [*cells, json.dumps(row, ensure_ascii=False)]


def _line(cells: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()


def _records(kept: Row) -> Iterator[tuple[str, Row]]:
    for fact in kept["facts"]:
        yield "fact", _without(fact, "versions")
        for version in fact["versions"]:
            yield "version", version | {"id": fact["id"], "created_at": version["changed_at"]}
    for talk in kept["conversations"]:
        yield "conversation", _without(talk, "turns", "summary") | {"text": talk["summary"]}
        for turn in talk["turns"]:
            yield "turn", turn | {"id": talk["id"], "agent": talk["agent"]}
    for name in ("shared_fact", "proposal", "trace_step", "recall", "staff_read", "pause"):
        yield from ((name, row) for row in kept[f"{name}s"])
    yield from (("consent", row) for row in kept["consents"])
    yield from (("connection", row) for row in kept["connections"])
    if kept["email"]:
        yield "email", {"text": kept["email"]}
    yield "retention_days", kept["retention_days"]


def _sealed(signer: Signer, person: Person, listed_in: str, rows: Rows) -> Rows:
    seal = partial(seals.sealed, signer, person.external_id, listed_in)
    return replace(rows, describe=lambda batch: (seal(as_json(e)) for e in rows.describe(batch)))


def _facts(person: Person) -> Rows:
    def describe(batch: list[Fact]) -> Iterator[Row]:
        versions = defaultdict(list)
        for past in _versions(Q(id__in=[fact.pk for fact in batch])):
            versions[past.id].append(_version(past))
        for fact in batch:
            about = {"id": fact.pk, "agent": str(fact.scope.agent), "state": _state(fact)}
            yield about | _standing(fact) | {"versions": versions[fact.pk]}

    own = person.tenant.facts.filter(scope__person=person).select_related("scope__agent", "agent")
    return Rows(own, describe)


def _shared_facts(person: Person) -> Rows:
    """The versions whose words came from this person, and none that a teammate wrote."""

    def describe(past: Any) -> Row:
        about = {"id": past.id, "shared_with": past.scope.name, "agent": _name(past.agent)}
        return about | _version(past)

    return Rows(_versions(Q(author=person, scope__person=None)), _each(describe), _VERSION_ORDER)


def _proposals(person: Person) -> Rows:
    def describe(proposal: Proposal) -> Row:
        return (
            {
                "id": proposal.pk,
                "agent": _name(proposal.agent or proposal.scope.agent),
                "shared_with": None if proposal.scope.is_personal else proposal.scope.name,
                "state": proposal.current_status,
                "reasons": [reason.code for reason in proposal.held_for],
                "fact": proposal.fact_id,
            }
            | _content(proposal, "retires", "coexists_with", "expires_at", "past")
            | {name: getattr(proposal, name) for name in ("created_at", "lapses_at", "settled_at")}
        )

    theirs = person.tenant.proposals.filter(Q(author=person) | Q(scope__person=person))
    return Rows(theirs.select_related("scope__agent", "agent"), _each(describe))


def _conversations(person: Person) -> Rows:
    shown = person.conversations.filter(unhidden(person.tenant, person))
    talks = _rows(shown.exclude(name=""), *_CONVERSATION)

    def describe(batch: list[Row]) -> Iterator[Row]:
        for talk in talks.describe(batch):
            said = person.tenant.turns.filter(conversation=talk["id"]).values(*_TURN)
            turns = Rows(said, order=("number",))
            yield _without(talk, "state") | {"task_state": talk["state"], "turns": turns}

    return replace(talks, describe=describe)


def _recalls(reader: Actor) -> Rows:
    """What each agent was given, worded as it was then.

    `not_shown` counts the facts that have since been erased, or closed to the person.
    """
    recalls = _rows(reader.require_person().recalls.all(), "id", "items")

    def describe(batch: list[Row]) -> Iterator[Row]:
        given = {item["fact"] for recall in batch for item in recall["items"]}
        visible = facts.in_scopes(reader, scopes.shared(reader)).filter(pk__in=given)
        wordings = Fact.history.filter(id__in=visible.values("pk"))
        texts = {
            (str(id), v): text for id, v, text in wordings.values_list("id", "version", "text")
        }
        for recall in recalls.describe(batch):
            shown = [
                {"id": item["fact"], "version": item["version"], "text": text}
                for item in recall["items"]
                if (text := texts.get((item["fact"], item["version"])))
            ]
            not_shown = len(recall["items"]) - len(shown)
            yield _without(recall, "items") | {"facts": shown, "not_shown": not_shown}

    return replace(recalls, describe=describe)


def _read(event: Any) -> Row:
    about = {"created_at": event.at, "reader": event.reader, "via": event.via}
    return about | {"reason": event.stated_reason}


def _versions(which: Q) -> QuerySet[Any]:
    return Fact.history.filter(which).select_related("scope", "agent").order_by(*_VERSION_ORDER)


def _version(past: Any) -> Row:
    makers = {past.agent_id: "agent", past.scope.agent_id: "agent", past.author_id: "person"}
    return _standing(past) | {
        "change": past.history_change_reason,
        "changed_at": past.history_date,
        "changed_by": makers.get(past.history_user_id) if past.history_user_id else None,
    }


def _standing(fact: Any) -> Row:
    made = {"written_by": _name(fact.agent), "approved": fact.approver_id is not None}
    return _content(fact, *_KEEPING) | made


def _name(agent: Agent | None) -> str | None:
    return agent.name if agent else None


def _content(content: Any, *more: str) -> Row:
    source = {name: value for name in Content.SOURCE if (value := getattr(content, name))}
    return {name: getattr(content, name) for name in (*_CONTENT, *more)} | {"source": source}


def _state(fact: Fact) -> str:
    return "live" if fact.is_live else "retired" if fact.retired_at else "expired"


def _rows(rows: QuerySet[Any], *columns: str) -> Rows:
    """These columns, with each row's date and its agent's name. Oldest first."""
    found = rows.values(*columns, "created_at", named=F("agent__name"))
    return Rows(found, _each(lambda row: _without(row, "named") | {"agent": row["named"]}))


def _each(describe: Callable[[Any], Row]) -> Callable[[list[Any]], Iterable[Row]]:
    return partial(map, describe)


def _without(row: Row, *names: str) -> Row:
    return {name: value for name, value in row.items() if name not in names}
