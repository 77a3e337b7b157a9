import io
from datetime import timedelta
from zipfile import ZipFile

import pytest
import time_machine
from django.conf import settings
from django.core.management import CommandError, call_command
from django.utils import timezone

from accounts.actions import people
from accounts.errors import Conflict
from audit import checkpoints
from facts.erasure import erase
from oversight import archive
from oversight.access import history
from oversight.access.history import Filters
from oversight.actions import export_writing, exports
from oversight.tasks import proof
from tests.officers import SEATS, SPANISH, Officer, exported_rows, readings
from tests.world import ok


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(history, "BATCH", 4)


@pytest.fixture
def cleo(acme):
    return Officer(acme).actor


def made(actor, reason=None, format="csv", **filters):
    export = exports.request_export(actor, Filters(**filters), format, reason)
    proof.write_exports()
    export.refresh_from_db()
    return export


def status(export):
    export.refresh_from_db()
    return export.current_status, export.path.exists()


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_an_export_holds_the_chain_as_it_was_asked_for_and_verifies(acme, cleo, format):
    acme.token("アナ").store(SPANISH)
    export = exports.request_export(cleo, Filters(), format, "Audit, “2026”")
    acme.token("ben").store(SEATS)
    proof.write_exports()
    export.refresh_from_db()
    rows = exported_rows(export.path)
    assert [int(row["sequence"]) for row in rows] == list(range(1, export.chain_length + 1))
    assert [(row["subject_name"], row["text"]) for row in rows if row["text"]] == [
        ("アナ", SPANISH)
    ]
    assert (export.done, export.total) == (len(rows), len(rows))
    report = archive.verify(export.path, checkpoints.keyring())
    assert (report.problems, report.checked["events"]) == ([], len(rows))


def test_text_needs_a_reason_which_each_person_is_told_once(acme, cleo):
    for text in ("Plays the cello.", "Collects stamps."):
        fact = acme.token("ana").store(text)
        acme.token("cy")
        ok(acme.app.post("/erasures", {"user": "ana", "fact": fact}))
    acme.token("ana").store(SPANISH)
    acme.token("ben").store(SEATS)
    acme.token("ana").store(SEATS)
    assert "Spanish" not in str(exported_rows(made(cleo).path))
    assert not acme.events("staff.read")
    made(cleo, "Audit")
    assert [readings(acme, user) for user in ("ana", "ben", "cy")] == [["Audit"], ["Audit"], []]


def test_an_erasure_removes_the_exports_that_it_touches_and_counts_them(acme, globex, cleo):
    fact = acme.token("ana").store(SPANISH)
    acme.token("ben").store(SEATS)
    with_text, without_text = made(cleo, "Audit"), made(cleo)
    of_ben = made(cleo, "Audit", person=acme.person("ben").pk, action="fact")
    theirs = made(globex.operator, "Audit")

    assert erase.erase_fact(acme.actor(), fact, preview=True).counts["exports"] == 1
    assert status(with_text) == ("ready", True)
    assert erase.erase_fact(acme.actor(), fact).counts["exports"] == 1
    assert (status(with_text), status(without_text)) == (("erased", False), ("ready", True))

    assert erase.erase_person(acme.operator, acme.person("ana")).counts["exports"] == 1
    assert (status(without_text), status(of_ben)) == (("erased", False), ("ready", True))

    assert erase.erase_tenant(acme.operator).counts["exports"] == 1
    assert (of_ben.path.exists(), status(theirs)) == (False, ("ready", True))


@pytest.mark.parametrize("lands", ["before its batch", "after its batch is read"])
def test_an_erasure_that_lands_while_an_export_is_written_leaves_no_text(
    acme, cleo, monkeypatch, lands
):
    for number in range(5):
        acme.person(f"filler-{number}")
    fact = acme.token("ana").store(SPANISH)
    describe, receipts = history.describe, []

    def describe_then_erase(actor, batch):
        entries = describe(actor, batch)
        is_time = lands == "before its batch" or any(entry.version for entry in entries)
        if is_time and not receipts:
            receipts.append(erase.erase_fact(acme.actor(), fact))
        return entries

    monkeypatch.setattr(history, "describe", describe_then_erase)
    export = made(cleo, "Audit")
    if lands == "before its batch":
        assert "Spanish" not in str(exported_rows(export.path))
        assert receipts[0].counts["exports"] == 0
    else:
        assert status(export) == ("erased", False)
        assert receipts[0].counts["exports"] == 1


def test_an_export_expires_whether_or_not_upkeep_has_run(cleo):
    export = made(cleo)
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        with pytest.raises(Conflict):
            exports.download(cleo, export.pk)
        proof.tidy_exports()
    assert status(export) == ("expired", False)


def test_files_and_rows_that_have_lost_each_other_are_tidied(cleo):
    kept, lost = made(cleo), made(cleo)
    stray = lost.path.rename(settings.EXPORT_DIR / "stray.zip")
    proof.tidy_exports()
    assert (status(kept), status(lost)) == (("ready", True), ("removed", False))
    assert not stray.exists()


def test_a_dead_workers_export_is_taken_over_and_the_worker_cannot_spoil_it(cleo):
    export = exports.request_export(cleo, Filters(), "csv")
    export_writing.write_export.reserve(export.tenant_id, export.pk)
    assert export_writing.claim(export)
    proof.write_exports()
    assert not export.path.exists()
    with time_machine.travel(timezone.now() + export_writing.LEASE * 2):
        proof.write_exports()
    export_writing.write(export)
    assert status(export) == ("ready", True)
    assert archive.verify(export.path, checkpoints.keyring()).passed


def test_an_export_that_cannot_be_written_fails_and_says_so(cleo, settings, tmp_path, caplog):
    settings.EXPORT_DIR = tmp_path / "missing" / "exports"
    assert status(made(cleo)) == ("failed", False)
    assert "could not be written" in caplog.text


def test_an_export_is_not_made_for_someone_who_has_lost_the_role(acme, cleo):
    export = exports.request_export(cleo, Filters(), "csv")
    people.set_staff_roles(acme.operator, acme.person("cleo"), admin=False, compliance=False)
    proof.write_exports()
    assert status(export) == ("failed", False)


def test_only_a_few_exports_can_wait(cleo):
    for _ in range(exports.MOST_UNFINISHED):
        last = exports.request_export(cleo, Filters(), "csv")
    with pytest.raises(Conflict):
        exports.request_export(cleo, Filters(), "csv")
    exports.remove(cleo, last.pk)
    assert exports.request_export(cleo, Filters(), "csv")


def test_the_command_writes_a_file_and_keeps_none(acme, tmp_path):
    acme.token("ana").store(SPANISH)
    acme.token("ben").store(SEATS)
    file, options = tmp_path / "ana.zip", ["--person", "ana", "--action", "fact"]
    call_command("export", "acme", file, *options, "--reason", "Court order", stdout=io.StringIO())
    assert [row["text"] for row in exported_rows(file)] == [SPANISH]
    assert readings(acme, "ana") == ["Court order"]
    assert status(acme.tenant.exports.get()) == ("removed", False)
    with pytest.raises(CommandError, match="exists"):
        call_command("export", "acme", file)
    assert ZipFile(file).testzip() is None


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["globex"], "no tenant named globex"),
        (["acme", "--person", "nobody"], "Nobody has this id"),
        (["acme", "--person", ""], "Nobody has this id"),
        (["acme", "--agent", "nobody"], "No such agent"),
        (["acme", "--action", "facts"], "--action must be"),
        (["acme", "--reason", " "], "Give a reason"),
    ],
)
def test_the_command_names_what_is_wrong(acme, tmp_path, arguments, error):
    with pytest.raises(CommandError, match=error):
        call_command("export", arguments[0], tmp_path / "out.zip", *arguments[1:])
    assert not list(tmp_path.iterdir())
