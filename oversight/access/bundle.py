"""Everything kept about one person, as JSON values or as one table."""

import io
import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from defusedcsv import csv
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from accounts.access import scopes
from accounts.actor import Actor
from accounts.models import Agent, CredentialKind, Pause, Person
from audit import checkpoints
from audit.models import as_json
from facts.access import facts
from facts.models import Content, Fact, Proposal
from oversight import seals
from oversight.access.staff_reads import require_self_or_compliance, staff_reads

FORMAT = "memoryadmin.person"
VERSION = 1
CSV_COLUMNS = ("record", "id", "user", "agent", "date", "text", "state", "expires_at", "details")

Row = dict[str, Any]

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
# What an import takes on trust only when it is sealed.
_SEALED = ("facts", "shared_facts", "proposals", "pauses")


def bundle(actor: Actor, person: Person) -> Row:
    """For the person themselves, or compliance staff. The caller puts the read on the record."""
    require_self_or_compliance(actor, person)
    tenant = actor.tenant
    kept = as_json(
        {
            "format": FORMAT,
            "version": VERSION,
            "created_at": timezone.now(),
            "organisation": tenant.name,
            "user": person.external_id,
            "name": person.name,
            "facts": _facts(person),
            "shared_facts": _shared_facts(person),
            "proposals": _proposals(person),
            "conversations": _conversations(person),
            "trace_steps": _rows(person.steps.all(), "id", "run", "kind", "tool", "text", "result"),
            "recalls": _recalls(Actor(tenant, actor.via, person)),
            "staff_reads": [
                {"created_at": read.at, "reader": read.reader, "reason": read.stated_reason}
                for read in staff_reads(actor, person)
            ],
            "pauses": _rows(
                tenant.pauses.filter(Pause.standing(), person_key=person.key),
                *("id", "mode", "until", "is_restriction"),
            ),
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
    )
    signer = checkpoints.signer()
    return kept | {
        name: [seals.sealed(signer, person.external_id, name, entry) for entry in kept[name]]
        for name in _SEALED
    }


def as_csv(kept: Row) -> str:
    """A row for each record. What has no column of its own is JSON in `details`."""
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(CSV_COLUMNS)
    for record, row in _records(kept):
        row = row | {"record": record, "user": kept["user"]}
        row["date"] = row.pop("created_at", None)
        cells = [row.pop(column, None) for column in CSV_COLUMNS[:-1]]
        writer.writerow([*cells, json.dumps(row, ensure_ascii=False)])
    return output.getvalue()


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
    yield from (("connection", row) for row in kept["connections"])
    yield "retention_days", kept["retention_days"]


def _facts(person: Person) -> list[Row]:
    own = person.tenant.facts.filter(scope__person=person).select_related("scope__agent", "agent")
    versions = defaultdict(list)
    for past in _versions(Q(id__in=own.values("pk"))):
        versions[past.id].append(_version(past))
    return [
        {"id": fact.pk, "agent": str(fact.scope.agent), "state": _state(fact)}
        | _standing(fact)
        | {"versions": versions[fact.pk]}
        for fact in own.order_by("created_at", "pk")
    ]


def _shared_facts(person: Person) -> list[Row]:
    """The versions whose words came from this person, and none that a teammate wrote."""
    return [
        {"id": past.id, "shared_with": past.scope.name, "agent": _name(past.agent)} | _version(past)
        for past in _versions(Q(author=person, scope__person=None))
    ]


def _proposals(person: Person) -> list[Row]:
    theirs = person.tenant.proposals.filter(Q(author=person) | Q(scope__person=person))
    return [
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
        for proposal in theirs.select_related("scope__agent", "agent").order_by("created_at")
    ]


def _conversations(person: Person) -> list[Row]:
    turns = defaultdict(list)
    said = person.tenant.turns.filter(conversation__person=person).order_by("number")
    for turn in said.values("conversation", *_TURN):
        turns[turn["conversation"]].append(_without(dict(turn), "conversation"))
    named = person.conversations.exclude(name="")
    return [
        _without(talk, "state") | {"task_state": talk["state"], "turns": turns[talk["id"]]}
        for talk in _rows(named, *_CONVERSATION)
    ]


def _recalls(reader: Actor) -> list[Row]:
    """What each agent was given, worded as it was then, of what the person may still see."""
    visible = facts.in_scopes(reader, scopes.shared(reader))
    wordings = Fact.history.filter(id__in=visible.values("pk")).values_list("id", "version", "text")
    texts = {(str(fact_id), version): text for fact_id, version, text in wordings}
    return [
        _without(recall, "items")
        | {
            "facts": [
                {"id": item["fact"], "version": item["version"], "text": text}
                for item in recall["items"]
                if (text := texts.get((item["fact"], item["version"])))
            ]
        }
        for recall in _rows(reader.require_person().recalls.all(), "id", "items")
    ]


def _versions(which: Q) -> QuerySet[Any]:
    return (
        Fact.history.filter(which)
        .select_related("scope", "agent")
        .order_by("created_at", "id", "version")
    )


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


def _rows(rows: QuerySet[Any], *columns: str) -> list[Row]:
    """These columns, with each row's date and its agent's name. Oldest first."""
    found = rows.order_by("created_at").values(*columns, "created_at", named=F("agent__name"))
    return [_without(row, "named") | {"agent": row["named"]} for row in found]


def _without(row: Row, *names: str) -> Row:
    return {name: value for name, value in row.items() if name not in names}
