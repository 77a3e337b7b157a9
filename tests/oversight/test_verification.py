import io
import json
import os
import shutil
import subprocess
import sys
from datetime import timedelta
from uuid import uuid4
from zipfile import ZipFile

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from audit import checkpoints, triggers
from audit.hashing import event_hash
from audit.models import Chain
from audit.signing import Signer
from facts.actions import lifetime
from facts.erasure import erase, legal_holds
from facts.models import Fact
from facts.upkeep import retention
from oversight.access.history import Filters
from oversight.actions import exports
from oversight.tasks import proof
from tests.officers import FRENCH, METRIC, SEATS, SPANISH
from tests.servers import MANAGE
from tests.world import ok


@pytest.fixture(autouse=True)
def _own_folder(settings, tmp_path):
    shutil.copy(settings.HOME / "secret", tmp_path)
    settings.HOME = tmp_path


@pytest.fixture
def fact(acme):
    ana = acme.token("ana")
    fact = ana.store(SPANISH)
    assert ana.remember(FRENCH, replaces=fact)["outcome"] == "updated"
    acme.token("ben").store(SEATS)
    return acme.tenant.facts.get(pk=fact)


@pytest.fixture
def events(acme, fact):
    """The chain, as someone who owns the database could change it."""
    connection.check_constraints()  # PostgreSQL alters no table that has checks pending.
    triggers.lift()
    return acme.tenant.chain.events.order_by("sequence")


def verify(*arguments):
    """What the command printed, which says FAILED exactly when the command fails."""
    printed = io.StringIO()
    try:
        call_command("verify", *map(str, arguments), stdout=printed)
        assert "FAILED" not in printed.getvalue()
    except CommandError:
        if "FAILED" not in printed.getvalue():
            raise
    return printed.getvalue()


def passes(*arguments):
    return "FAILED" not in verify(*arguments)


def rehash(events):
    previous = events[0].previous
    for event in events.all():
        event.previous = previous
        event.hash = previous = event_hash(event.body())
        event.save()
    Chain.objects.filter(pk=event.chain_id).update(length=event.sequence, head=event.hash)


def cut_short(events):
    events.filter(sequence=events.last().sequence).delete()
    rehash(events)


def test_a_whole_life_verifies_with_its_erasures(acme, fact):
    ana, team = acme.token("ana"), acme.scope("team")
    ok(acme.decide(ana.propose("The team meets on Tuesdays.", scope="team"), "rita"))
    assert ana.remember(FRENCH)["outcome"] == "unchanged"
    lifetime.adjust(acme.actor(), fact.pk, all_agents=True, pinned=True)
    lifetime.stop_using(acme.actor(), fact.pk)
    lifetime.bring_back(acme.actor(), fact.pk, words_of=1)
    acme.token("cy").store(METRIC)
    checkpoints.sign(acme.tenant.pk)
    assert "facts: 4" in verify()

    legal_holds.place_hold(acme.operator, team, reason="Matter 12")
    erase.erase_fact(acme.actor(), fact.pk)
    erase.erase_person(acme.operator, acme.person("ana"))
    erase.erase_memory(acme.operator, acme.person("ben"))
    assert passes()
    erase.erase_scope(acme.operator, team)
    for days in (400, 440):
        with time_machine.travel(timezone.now() + timedelta(days=days)):
            assert (
                retention.retire_expired(acme.tenant, timezone.now())
                + retention.erase_retired(acme.tenant, timezone.now())
                == 1
            )
        assert passes()
    legal_holds.release_hold(acme.operator, acme.tenant.holds.get().pk, reason="Settled")
    erase.erase_tenant(acme.operator)
    assert passes()
    assert "checkpoints: 1, facts: 0" in verify()


def test_an_edited_event_is_caught(events):
    events.filter(sequence=3).update(via="portal")
    assert "Event 3 was changed" in verify()


def test_an_edited_event_with_a_new_hash_is_caught(events):
    event = events.get(sequence=3)
    event.via = "portal"
    event.hash = event_hash(event.body())
    event.save()
    assert "Event 4 does not follow" in verify()


@pytest.mark.parametrize("sequence", [1, 3])
def test_a_removed_event_is_caught(events, sequence):
    events.filter(sequence=sequence).delete()
    assert f"Event {sequence} is missing" in verify()


def test_reordered_events_are_caught(events):
    for old, new in ((3, 999), (4, 3), (999, 4)):
        events.filter(sequence=old).update(sequence=new)
    assert "Event 3 does not follow" in verify()


def test_a_truncated_chain_is_caught(events):
    events.filter(sequence__gt=5).delete()
    assert "cut short. Events 6 to" in verify()


def test_an_event_beyond_the_head_is_caught(events):
    forged = events.last()
    forged.pk, forged.sequence = None, forged.sequence + 1
    forged.save()
    assert "beyond the ends" in verify()


@pytest.mark.parametrize("forgery", ["shortened", "rewritten"])
def test_a_thorough_forgery_is_caught_only_by_a_checkpoint(acme, events, tmp_path, forgery):
    acme.person("cy")
    with (elsewhere := tmp_path / "elsewhere.jsonl").open("w") as file:
        call_command("checkpoint", stdout=file)
    if forgery == "shortened":
        cut_short(events)
    else:
        events.filter(sequence=3).update(via="portal")
        rehash(events)
    assert "It was shortened, rewritten, or restored" in verify()
    checkpoints.path(acme.tenant.pk).unlink()
    assert passes()
    assert "It was shortened, rewritten, or restored" in verify("--checkpoints", elsewhere)


def test_a_checkpoint_of_a_chain_that_is_gone_is_caught(acme):
    gone = Chain.objects.create(pk=uuid4(), length=7, head="a" * 64)
    checkpoints.sign(gone.pk)
    gone.delete()
    assert "had 7 events, and it now has 0" in verify()
    assert passes("--tenant", "acme")


def test_a_forged_checkpoint_is_caught(acme, tmp_path):
    signed, file = checkpoints.sign(acme.tenant.pk), tmp_path / "kept.jsonl"
    stranger = Signer(tmp_path / "stranger")
    for line, problem in (
        (json.dumps(signed | {"length": 1}), "changed after it was signed"),
        (json.dumps(stranger.sign({"length": 1})), "signed with another key"),
        ("[]", "not signed"),
        ("{", "is not a checkpoint"),
        ("", "holds no checkpoint"),
    ):
        file.write_text(line)
        assert problem in verify("--checkpoints", file)


def test_a_recorded_restore_excuses_earlier_checkpoints_and_no_later_one(acme, events):
    kept = checkpoints.sign(acme.tenant.pk)["length"]
    acme.person("cy")
    checkpoints.sign(acme.tenant.pk)
    cut_short(events)
    assert not passes()
    call_command("checkpoint", "--after-restore", stdout=io.StringIO())
    assert passes()
    assert f"after event {kept}. Checkpoints set aside: 1" in verify()
    acme.person("dee")
    checkpoints.sign(acme.tenant.pk)
    cut_short(events)
    assert not passes()


def test_checkpoints_are_signed_hourly_while_the_chain_grows(acme):
    def signed_after(**time):
        with time_machine.travel(timezone.now() + timedelta(**time)):
            proof.sign_checkpoints()
        return len(checkpoints.path(acme.tenant.pk).read_text().splitlines())

    assert (signed_after(minutes=0), signed_after(minutes=90)) == (1, 1)
    acme.person("cy")
    assert (signed_after(minutes=30), signed_after(minutes=90)) == (1, 2)


def test_checkpoints_outlive_a_new_secret_and_a_new_signing_key(acme, settings):
    checkpoints.sign(acme.tenant.pk)
    acme.person("cy")
    settings.SECRET_KEY = "another" * 8
    (checkpoints.key_folder() / "private.pem").unlink()
    checkpoints.sign(acme.tenant.pk)
    assert passes()
    assert (len(checkpoints.keyring()), "checkpoints: 2" in verify()) == (2, True)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"text": METRIC}, "text"),
        ({"steps": ["Wire the money"]}, "text"),
        ({"expires_at": timezone.now() + timedelta(days=9000)}, "expiry"),
        ({"always": True}, "always"),
        ({"all_agents": True}, "all agents"),
        ({"retired_at": timezone.now(), "retirement": "unused"}, "retirement"),
    ],
)
def test_a_fact_changed_behind_our_back_is_caught(acme, fact, change, named):
    acme.tenant.facts.filter(pk=fact.pk).update(**change)
    assert f"Fact {fact.pk} differs from event" in verify()
    assert f"in its {named}." in verify()


def test_a_fact_moved_to_another_person_is_caught(acme, fact):
    acme.tenant.facts.filter(pk=fact.pk).update(scope=acme.person("ben").scopes.get())
    assert "in its scope." in verify()


def test_an_old_version_changed_behind_our_back_is_caught(fact):
    fact.history.filter(version=1).update(text=METRIC)
    assert f"Version 1 of fact {fact.pk} is not what was recorded" in verify()


def test_a_fact_added_removed_or_brought_back_behind_our_back_is_caught(acme, fact):
    bens = acme.tenant.facts.get(text=SEATS)
    erase.erase_fact(acme.actor(), fact.pk)
    added = Fact(tenant=acme.tenant, scope=fact.scope, text=METRIC, expires_at=fact.expires_at)
    Fact.across_tenants.bulk_create([fact, added])
    acme.tenant.facts.filter(pk=bens.pk).delete()
    with pytest.raises(CommandError):
        call_command("verify", "--json", stdout=(printed := io.StringIO()))
    [report] = json.loads(printed.getvalue())
    assert f"Fact {added.pk} was added with no event." in report["problems"]
    assert f"Fact {bens.pk} was removed with no event." in report["problems"]
    assert any(f"Fact {fact.pk} is back after its erasure" in p for p in report["problems"])


def exported(acme, format="jsonl", **filters):
    return exports.export_now(acme.operator, Filters(**filters), format, "Audit").path


def altered(file, name, change):
    copy = file.with_name("altered.export")
    with ZipFile(file) as old, ZipFile(copy, "w") as new:
        for member in old.namelist():
            lines = old.read(member).splitlines(keepends=True)
            new.writestr(member, b"".join(change(lines) if member == name else lines))
    return copy


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda lines: [x.replace(b"Spanish", b"Basque") for x in lines], "after it was signed"),
        (lambda lines: [x.replace(b"fact.stored", b"fact.erased") for x in lines], "its hash"),
        (lambda lines: lines[:3] + lines[4:], "is missing"),
        (lambda lines: [*lines[:3], lines[4], lines[3], *lines[5:]], "out of order"),
        (lambda lines: lines[:-2], "cut short"),
        (lambda lines: [*lines, b"nonsense\n"], "not an event"),
    ],
    ids=["reworded", "edited", "removed", "reordered", "truncated", "appended"],
)
def test_an_altered_export_is_caught(acme, fact, format, change, problem):
    assert problem in verify(altered(exported(acme, format), f"events.{format}", change))


def test_an_altered_manifest_a_stranger_and_a_damaged_file_are_caught(acme, fact, tmp_path):
    file = exported(acme)

    def hide_text(lines):
        return [line.replace(b'"with_text": true', b'"with_text": false') for line in lines]

    assert "changed after it was signed" in verify(altered(file, "manifest.json", hide_text))
    assert "another key" in verify(file, "--key", Signer(tmp_path / "stranger").public_file)
    with pytest.raises(CommandError, match="not an Ed25519 public key"):
        verify(file, "--key", file)
    with ZipFile(file, "a") as archive:
        archive.writestr("events.csv", "unsigned")
    assert "and nothing else" in verify(file)
    file.write_bytes(file.read_bytes()[:-100])
    assert "damaged" in verify(file)


def test_a_filtered_export_verifies_and_says_what_it_cannot_show(acme, fact):
    file = exported(acme, action="fact")
    assert passes(file)
    assert "This export is filtered" in verify(file)


def test_an_export_of_a_rewritten_chain_fails_against_checkpoints(acme, events):
    checkpoints.sign(acme.tenant.pk)
    kept = ("--checkpoints", checkpoints.path(acme.tenant.pk))
    honest = exported(acme)
    checkpoints.sign(acme.tenant.pk)
    assert passes(honest, *kept)
    events.filter(sequence=3).update(via="portal")
    rehash(events)
    assert passes(forged := exported(acme))
    assert not passes(forged, *kept)


def test_an_export_verifies_with_the_public_key_and_no_database(acme, fact, tmp_path):
    with (key := tmp_path / "key.pub").open("w") as file:
        call_command("checkpoint", "--public-key", stdout=file)
    (home := tmp_path / "auditor").mkdir()
    auditor = {
        "DJANGO_SETTINGS_MODULE": "memoryadmin.settings",
        "MEMORYADMIN_HOME": "",
        "HOME": str(home),
        "DATABASE_URL": "",
    }
    command = [sys.executable, MANAGE, "verify", exported(acme, "csv"), "--key", key]
    done = subprocess.run(command, env=os.environ | auditor, capture_output=True, text=True)
    assert (done.returncode, done.stdout[:2]) == (0, "ok"), done.stderr
    assert list(home.iterdir()) == []
