"""Our own download, as JSON or CSV, turned into rows."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from django.utils.translation import gettext as _

from accounts.policy import Policy
from audit.signing import Keyring
from conversations.models import StepKind
from facts.models import ProposalStatus
from imports.columns import plain
from imports.fields import Fields
from imports.records import BadFile, Record
from oversight import seals
from oversight.access import bundle
from oversight.models.imports import RowKind

_LISTS = ("facts", "shared_facts", "proposals", "conversations", "trace_steps", "pauses")
_SEALED_IN = {
    RowKind.PERSONAL_FACT: "facts",
    RowKind.SHARED_FACT: "shared_facts",
    RowKind.PROPOSAL: "proposals",
    RowKind.PAUSE: "pauses",
}
_ROW = "row"  # Where an entry stood in a CSV.


def records(download: Fields, keys: Keyring) -> Iterator[Record]:
    """What of it is memory. Recalls, staff reads, connections and decisions are not."""
    lists = {name: download.get(name, []) for name in _LISTS}
    is_whole = "facts" in download and all(isinstance(each, list) for each in lists.values())
    if download.get("version") != bundle.VERSION or not is_whole:
        message = _("This download is incomplete, or from a newer version of memoryadmin.")
        raise BadFile(message)
    user, days = download.get("user"), download.get("retention_days")
    days = days if isinstance(days, dict) else {}

    def record(kind: RowKind, entry: Any, **more: Any) -> Record:
        if not isinstance(entry, dict):
            return Record(0, None, kind)
        number = entry.pop(_ROW, 0)
        is_sealed = kind in _SEALED_IN and seals.is_sealed(keys, user, _SEALED_IN[kind], entry)
        ours = {"is_sealed": is_sealed} | ({"user": user} if user else {})
        # What is given for rows that name none must not narrow a pause or share a personal fact.
        scope = {"scope": entry.get("shared_with") or ""}
        return Record(number, more | _flat(entry) | ours | scope, kind)

    yield from (record(RowKind.PERSONAL_FACT, fact) for fact in lists["facts"])
    latest = {str(v.get("id")): v for v in lists["shared_facts"] if isinstance(v, dict)}
    yield from (record(RowKind.SHARED_FACT, version) for version in latest.values())
    for proposal in lists["proposals"]:
        if not isinstance(proposal, dict) or proposal.get("state") == ProposalStatus.PENDING:
            yield record(RowKind.PROPOSAL, proposal)
    kept_days = days.get("conversations", Policy.conversation_days)
    yield from (
        record(RowKind.CONVERSATION, c, kept_days=kept_days) for c in lists["conversations"]
    )
    kept_days = days.get("trace_steps", Policy.trace_days)
    yield from (
        record(RowKind.RUN, run, kept_days=kept_days) for run in _runs(lists["trace_steps"])
    )
    yield from (record(RowKind.PAUSE, pause, agent="") for pause in lists["pauses"])
    if download.get("name"):
        yield record(RowKind.NAME, {"name": download["name"]}, agent="")


def records_in_table(rows: Iterable[Record], keys: Keyring) -> Iterator[Record]:
    """The CSV has a line for each version and turn. They are put back together first."""
    downloads: dict[str, Fields] = {}
    parents: dict[tuple[str, str, str], Fields] = {}
    for line in rows:
        number, row = line.number, line.fields and {plain(k): v for k, v in line.fields.items()}
        if row is None or (entry := _entry(row)) is None:
            yield Record(number, None)
            continue
        user, kind = row.get("user", ""), row.get("record", "")
        if user not in downloads:
            lists: Fields = {name: [] for name in _LISTS}
            downloads[user] = lists | {"version": bundle.VERSION, "user": user}
        if kind in ("version", "turn"):
            entry.pop("id", None)
            if (parent := parents.get((user, kind, row.get("id", "")))) is None:
                continue  # Someone has taken its fact or conversation out of the file.
            if kind == "version":
                entry["created_at"] = parent.get("created_at")
            parent[f"{kind}s"].append(entry)
        elif kind == "retention_days":
            downloads[user][kind] = entry
        elif f"{kind}s" in _LISTS:
            downloads[user][f"{kind}s"].append(entry)
            entry[_ROW] = number
            if kind == "conversation":
                entry["summary"] = entry.pop("text", "")
            if part := {"fact": "version", "conversation": "turn"}.get(kind):
                entry[f"{part}s"], parents[user, part, row.get("id", "")] = [], entry
    for download in downloads.values():
        yield from records(download, keys)


def _entry(row: Fields) -> Fields | None:
    cells = {
        "id": row.get("id"),
        "agent": row.get("agent"),
        "created_at": row.get("date"),
        "text": row.get("text"),
        "state": row.get("state"),
        "expires_at": row.get("expiresat"),
    }
    try:
        return json.loads(row.get("details", "")) | {name: v for name, v in cells.items() if v}
    except (ValueError, TypeError, RecursionError):
        return None


def _runs(steps: list[Any]) -> Iterator[Any]:
    """Each run's own steps. A write's step is the record of a decision by the other server."""
    runs = defaultdict(list)
    for step in steps:
        if not isinstance(step, dict):
            yield step
        elif step.get("kind") != StepKind.WRITE:
            runs[str(step.get("agent")), str(step.get("run"))].append(step)
    for first, *rest in runs.values():
        named = {"agent": first.get("agent"), "name": first.get("run"), _ROW: first.get(_ROW)}
        yield named | {"steps": [first, *rest]}


def _flat(entry: Fields) -> Fields:
    """With its source's names beside the rest, and no nulls; and so for its versions."""
    source = entry.get("source")
    flat = (source if isinstance(source, dict) else {}) | entry
    if isinstance(versions := flat.get("versions"), list):
        flat["versions"] = [
            _flat(each | {"versions": None}) if isinstance(each, dict) else each
            for each in versions
        ]
    return {name: value for name, value in flat.items() if value is not None}
