"""Checking a run of events against itself and against checkpoints. Free of Django."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from audit.hashing import GENESIS, event_hash
from audit.signing import Keyring, Statement, Unproven

CHECKPOINT, RESTORE = "checkpoint", "restore"
MOST_LISTED = 50


@dataclass
class Report:
    """What was checked, and what was wrong. Notes are worth reading, and fail nothing."""

    name: str
    checked: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    unlisted: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.problems

    def count(self, what: str, number: int = 1) -> None:
        self.checked[what] = self.checked.get(what, 0) + number

    def fail(self, problem: str) -> None:
        if len(self.problems) < MOST_LISTED:
            self.problems.append(problem)
        else:
            self.unlisted += 1


def read_statements(file: Path, keys: Keyring, report: Report) -> Iterator[Statement]:
    """The statements in a file of checkpoints. A line that proves nothing is a problem."""
    with file.open("rb") as lines:
        for number, line in enumerate(lines, start=1):
            try:
                if line.strip():
                    yield keys.check(json.loads(line))
            except Unproven as error:
                report.fail(f"Line {number} of {file.name} proves nothing: {error}.")
            except ValueError:
                report.fail(f"Line {number} of {file.name} is not a checkpoint.")


def check_events(
    events: Iterable[Mapping[str, Any]],
    report: Report,
    *,
    length: int,
    head: str,
    statements: Sequence[Statement] = (),
    is_whole: bool = True,
) -> None:
    """Check events, each a body with its `hash`, from a chain said to have this length and head.

    Only a whole chain can show that an event is missing.
    """
    wanted = {statement["length"] for statement in statements}
    hashes = {length: head}
    last_sequence, last_hash = 0, GENESIS
    report.count("events", 0)
    for event in events:
        body = dict(event)
        sequence, claimed = body["sequence"], body.pop("hash")
        if not _hashes_to(body, claimed):
            report.fail(f"Event {sequence} was changed: it does not match its hash.")
        if sequence <= last_sequence:
            report.fail(f"Event {sequence} is out of order: it follows event {last_sequence}.")
        elif sequence == last_sequence + 1 and body["previous"] != last_hash:
            report.fail(f"Event {sequence} does not follow from the event before it.")
        elif sequence > last_sequence + 1 and is_whole:
            report.fail(f"{_span(last_sequence + 1, sequence - 1)} missing.")
        if sequence in wanted:
            hashes[sequence] = claimed
        last_sequence, last_hash = sequence, claimed
        report.count("events")
    if is_whole and last_sequence < length:
        report.fail(f"The chain was cut short. {_span(last_sequence + 1, length)} missing.")
    elif last_sequence == length and last_hash != head:
        report.fail(f"Event {length} is not the event that the chain ends with.")
    _check_checkpoints(statements, hashes, length, report)


def _check_checkpoints(
    statements: Sequence[Statement], hashes: Mapping[int, str], length: int, report: Report
) -> None:
    restores = [statement for statement in statements if statement["kind"] == RESTORE]
    report.count("checkpoints", 0)
    unmet = []
    for checkpoint in (statement for statement in statements if statement["kind"] == CHECKPOINT):
        found = hashes.get(checkpoint["length"])
        if found == checkpoint["head"]:
            report.count("checkpoints")
        elif found or checkpoint["length"] > length:
            unmet.append(checkpoint)
    for restore in restores:
        lost = [c for c in unmet if c["at"] < restore["at"] and c["length"] > restore["length"]]
        unmet = [checkpoint for checkpoint in unmet if checkpoint not in lost]
        report.notes.append(_describe(restore, lost))
    for checkpoint in unmet:
        number, when = checkpoint["length"], _minute(checkpoint)
        how = f"it now has {length}" if number > length else f"event {number} is now another"
        report.fail(
            f"On {when} the chain had {number} events, and {how}. "
            "It was shortened, rewritten, or restored from a backup."
        )


def _describe(restore: Statement, lost: Sequence[Statement]) -> str:
    said = f"A restore from backup was recorded on {_minute(restore)}."
    if not lost:
        return said
    longest = max(checkpoint["length"] for checkpoint in lost)
    return (
        f"{said} The chain had reached event {longest}; no checkpoint from before the restore "
        f"vouches for anything after event {restore['length']}. Checkpoints set aside: {len(lost)}."
    )


def _hashes_to(body: Mapping[str, Any], claimed: str) -> bool:
    try:
        return event_hash(body) == claimed
    except ValueError:  # A value that canonical JSON cannot hold, so not one that was hashed.
        return False


def _span(first: int, last: int) -> str:
    return f"Event {first} is" if first == last else f"Events {first} to {last} are"


def _minute(statement: Statement) -> str:
    return statement["at"][:16].replace("T", " at ") + " UTC"
