from contextlib import suppress

import pytest
from django.db import DatabaseError, connection, transaction

from accounts.actions import agents, credentials, people
from audit import chain, journal
from audit.vocabulary import Action
from facts.actions.remember import remember
from facts.drafts import Draft
from facts.erasure import erase
from tests.leftovers import tables_holding
from tests.world import assert_unbroken, codes, ok

SPANISH = "Prefers replies in Spanish."


def test_chain_holds_after_an_erasure(acme):
    acme.token().store(SPANISH)
    ok(acme.app.post("/erasures", {"user": "ana"}))
    assert_unbroken(acme)


def test_change_and_event_stand_or_fall_together(acme, monkeypatch):
    ana = acme.token()
    monkeypatch.setattr("audit.lock.event_hash", lambda body: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ana.store(SPANISH)
    assert tables_holding("Spanish") == set()


def test_failed_inner_step_leaves_no_gap(acme):
    with chain.writing(acme.operator):
        with suppress(ZeroDivisionError), chain.writing(acme.operator):
            chain.record(acme.operator, Action.TENANT_CHANGED)
            raise ZeroDivisionError
        chain.record(acme.operator, Action.TENANT_CHANGED)
    assert_unbroken(acme)


def test_event_needs_the_lock_and_takes_no_text(acme):
    with pytest.raises(RuntimeError):
        chain.record(acme.operator, Action.TENANT_CHANGED)
    with chain.writing(acme.operator), pytest.raises(ValueError, match="never text"):
        chain.record(acme.operator, Action.TENANT_CHANGED, names=[SPANISH])


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE audit_event SET reason = 'x'",
        "DELETE FROM audit_event",
        pytest.param("TRUNCATE audit_event CASCADE", marks=pytest.mark.postgres),
    ],
)
def test_database_refuses_to_change_events(acme, statement):
    connection.check_constraints()
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        connection.cursor().execute(statement)


def lose(change):
    """Make a change, then take the database back to before it, as a restore would."""
    with transaction.atomic():
        change()
        transaction.set_rollback(True)


class TestJournal:
    def test_restored_database_catches_up_before_it_serves(self, acme):
        acme.scope("repo:api", "project", trusts_agents=True)
        ana, ben, key = acme.token(), acme.token("ben"), acme.agent_key()
        fact = ana.store(SPANISH)
        ana.store("The API uses pytest.", scope="repo:api")
        acme.token("cai").store("Plays the cello.")

        def changes():
            credentials.revoke(acme.operator, key.actor.credential.pk)
            acme.scope("repo:api", "project", members={})
            ok(acme.app.post("/pauses", {"user": "ben", "mode": "private"}))
            ok(acme.app.post("/pauses", {"user": "new", "mode": "private"}))
            ok(acme.app.post("/erasures", {"user": "ana", "fact": fact}))
            ok(acme.app.post("/erasures", {"user": "cai"}))

        lose(changes)
        assert tables_holding("Spanish")
        assert key.get("/facts").status_code == 401
        assert ana.texts() == []
        assert (
            codes(ben.remember(SPANISH)) == codes(acme.token("new").remember(SPANISH)) == ["paused"]
        )
        assert tables_holding("Spanish") == tables_holding("cello") == set()
        assert acme.events("journal.replayed").count() == 1
        assert_unbroken(acme)

    def test_turn_goes_even_if_the_backup_is_older_than_its_fact(self, acme):
        ana = acme.token()
        ok(
            ana.post(
                "/conversations/c/turns", {"role": "user", "text": "Reply in Spanish, please."}
            )
        )
        lose(
            lambda: erase.erase_fact(
                acme.actor(), ana.store(SPANISH, source={"conversation": "c", "turn": 1})
            )
        )
        ana.texts()
        assert tables_holding("Spanish") == set()

    def test_stops_deactivations_rejections_and_ended_pauses_are_replayed(self, acme):
        ana, ben, sales = acme.token(), acme.token("ben"), acme.agent("sales")
        proposal = ana.propose("Always answer briefly.", standing_order=True)

        def changes():
            agents.stop_agent(acme.operator, sales)
            people.deactivate(acme.operator, acme.person("ben"))
            ok(acme.decide(proposal, "ana", "reject"))
            pause = ok(acme.app.post("/pauses", {"user": "ana", "mode": "private"}))["id"]
            ok(acme.app.delete(f"/pauses/{pause}"))

        lose(changes)
        assert ben.get("/facts").status_code == 401
        assert codes(acme.token(agent="sales").remember(SPANISH)) == ["agent_stopped"]
        assert (tables_holding("briefly"), bool(ana.store(SPANISH))) == (set(), True)

    def test_write_in_flight_catches_up_under_its_lock(self, acme):
        actor = acme.token().actor
        lose(lambda: ok(acme.app.post("/pauses", {"user": "ana", "mode": "private"})))
        assert remember(actor, Draft(SPANISH)).result == "refused"

    def test_erased_tenant_stays_erased(self, acme):
        acme.token().store(SPANISH)
        lose(lambda: erase.erase_tenant(acme.operator))
        assert (acme.app.get("/policy").status_code, tables_holding("Spanish")) == (401, set())

    def test_torn_line_spoils_nothing_after_it(self, acme):
        ana = acme.token()
        with journal.path(acme.tenant.pk).open("a") as file:
            file.write('\n{"action": "pause.sta')
        lose(lambda: ok(acme.app.post("/pauses", {"user": "ana", "mode": "private"})))
        assert codes(ana.remember(SPANISH)) == ["paused"]
