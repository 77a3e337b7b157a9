from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.actions import pauses
from accounts.models import Tenant
from audit import chain
from facts import tasks
from facts.access.facts import to_recheck
from facts.actions import lifetime, versions
from facts.erasure import legal_holds
from facts.models import Fact, FactIndex, Retirement
from facts.reader import reader
from facts.upkeep import policy_changes, rescan, retention
from sentences.models.network import Network
from tests.world import ok

SPANISH = "Prefers replies in Spanish."
DIABETES = "Has been diagnosed with type 1 diabetes."


@pytest.fixture
def days_pass(time_machine, db):
    """Move the clock on, and run upkeep until it trusts the new time."""
    time_machine.move_to(timezone.now())
    tasks.keep_up()

    def move(days):
        for step in (timedelta(days=days), retention.CLOCK_TRIAL, timedelta(0)):
            time_machine.shift(step)
            tasks.keep_up()

    return move


def test_expired_fact_is_retired_then_erased_after_30_days(acme, days_pass):
    acme.token().store(SPANISH)
    days_pass(366)
    assert Fact.across_tenants.get().retirement == "expired"
    days_pass(28)
    assert Fact.across_tenants.exists()
    days_pass(3)
    assert (Fact.across_tenants.count(), Fact.history.count()) == (0, 0)
    assert (acme.events("fact.retired").count(), acme.events("fact.erased").count()) == (1, 1)


def test_clock_that_jumps_a_year_and_back_erases_nothing(acme, days_pass, time_machine):
    ana = acme.token()
    ana.store(SPANISH)
    ok(ana.delete(f"/facts/{ana.store('Plays the cello.')}"))
    ok(ana.post("/conversations/c/turns", {"role": "user", "text": "Hello"}))
    for jump in (400, 0, -400, 0):
        time_machine.shift(timedelta(days=jump))
        tasks.keep_up()
    assert (ana.texts(), Fact.across_tenants.count(), acme.tenant.turns.count()) == (
        [SPANISH],
        2,
        1,
    )
    days_pass(1)
    assert Fact.across_tenants.count() == 2


def test_each_store_has_its_own_lifetime(acme, days_pass):
    ana = acme.token()
    ana.propose("Always answer briefly.", standing_order=True)
    ok(ana.post("/conversations/c/turns", {"role": "user", "text": "Hello"}))
    ana.recall("anything")
    tenant = acme.tenant

    def kept():
        stores = (
            tenant.proposals.exclude(text=""),
            tenant.conversations,
            tenant.steps,
            tenant.recalls,
        )
        return [store.count() for store in stores]

    days_pass(13)
    assert kept() == [1, 1, 1, 1]
    days_pass(2)
    assert kept() == [0, 1, 1, 1]
    days_pass(16)
    assert kept() == [0, 0, 0, 1]
    days_pass(335)
    assert kept() == [0, 0, 0, 0]


def test_restriction_stops_expiry(acme, days_pass):
    acme.token().store(SPANISH)
    pauses.pause(acme.operator, acme.person("ana"), "private", is_restriction=True)
    days_pass(400)
    assert Fact.across_tenants.get().retired_at is None


def test_hold_stops_retention_for_its_person_alone(acme, days_pass):
    for user in ("ana", "ben"):
        ok(
            acme.token(user).post(
                "/conversations/c/turns", {"role": "user", "text": f"I am {user}"}
            )
        )
    legal_holds.place_hold(acme.operator, acme.person("ana"), reason="A dispute")
    days_pass(40)
    assert [turn.text for turn in acme.tenant.turns.all()] == ["I am ana"]


def test_hold_placed_while_retention_runs_keeps_the_rest(acme, monkeypatch):
    ana = acme.token()
    for text in ("One", "Two", "Three"):
        ok(ana.post("/conversations/c/turns", {"role": "user", "text": text}))
    monkeypatch.setattr(retention, "BATCH", 1)
    choose = retention._next_batch

    def choose_and_then_hold(stores):
        batch = choose(stores)
        if acme.tenant.turns.count() == 2 and not acme.tenant.holds.exists():
            legal_holds.place_hold(acme.operator, acme.person("ana"), reason="A dispute")
        return batch

    monkeypatch.setattr(retention, "_next_batch", choose_and_then_hold)
    retention.apply_retention(acme.tenant, timezone.now() + timedelta(days=40))
    assert (acme.tenant.turns.count(), acme.events("retention.applied").count()) == (2, 1)


def test_still_true_is_asked_before_expiry_and_yes_renews(acme, days_pass):
    fact = acme.token().store(SPANISH)
    assert not to_recheck(acme.actor())
    days_pass(355)
    assert [str(due.pk) for due in to_recheck(acme.actor())] == [fact]
    lifetime.confirm(acme.actor(), fact)
    days_pass(20)
    assert (list(to_recheck(acme.actor())), acme.token().texts()) == ([], [SPANISH])


def test_managers_are_asked_when_an_author_leaves(acme):
    acme.scope("repo:api", "project", trusts_agents=True)
    acme.token().store("The API uses pytest.", scope="repo:api")
    assert not to_recheck(acme.actor("rita"))
    acme.scope("repo:api", "project", members={"rita": "manager"})
    assert [fact.text for fact in to_recheck(acme.actor("rita"))] == ["The API uses pytest."]


def test_rescan_retires_what_a_tighter_policy_forbids(acme):
    ok(acme.app.put("/policy", {"allowed_categories": ["health"]}))
    acme.agent("helper", tools={"crm": ["hobby"]})
    ana = acme.token()
    ana.store(SPANISH)
    diabetes = ana.store(DIABETES)
    ana.store("Plays the cello.")
    ana.store("Enjoys hiking.", origin="verified", source={"tool": "crm", "field": "hobby"})
    ok(acme.app.put("/policy", {"allowed_categories": [], "blocked_terms": ["cello"]}))
    acme.agent("helper", tools={})
    tasks.rescan_facts()
    assert ana.texts() == [SPANISH]
    assert {event.reason for event in acme.events("fact.retired")} == {"policy"}
    assert lifetime.bring_back(acme.actor(), diabetes).result == "refused"


def test_rescan_follows_a_policy_that_is_put_right_meanwhile(acme, monkeypatch):
    acme.token().store("Plays the cello.")
    ok(acme.app.put("/policy", {"blocked_terms": ["cello"]}))
    breaks_rules = rescan.breaks_rules

    def relent_after_reading(fact, policy):
        monkeypatch.undo()
        ok(acme.app.put("/policy", {"blocked_terms": []}))
        return breaks_rules(fact, policy)

    monkeypatch.setattr(rescan, "breaks_rules", relent_after_reading)
    tasks.rescan_facts()
    assert acme.token().texts() == ["Plays the cello."]


def test_a_blocked_term_needs_no_model_and_a_category_waits_for_it(acme, settings, tmp_path):
    ok(acme.app.put("/policy", {"allowed_categories": ["health"]}))
    ana = acme.token()
    ana.store(SPANISH), ana.store(DIABETES), ana.store("Plays the cello.")
    settings.MODEL_FOLDER = str(tmp_path)
    ok(acme.app.put("/policy", {"allowed_categories": []}))
    tasks.rescan_facts()
    ok(acme.app.put("/policy", {"blocked_terms": ["cello"]}))
    tasks.rescan_facts()
    assert ana.texts() == [SPANISH, DIABETES]
    assert rescan.is_under_way(Tenant.objects.get())
    settings.MODEL_FOLDER = ""
    tasks.rescan_facts()
    assert ana.texts() == [SPANISH]
    assert not rescan.is_under_way(Tenant.objects.get())


def test_blocking_a_term_runs_no_model(acme, monkeypatch):
    acme.token().store(SPANISH), acme.token().store("Plays the cello.")
    ok(acme.app.put("/policy", {"blocked_terms": ["cello"]}))
    with monkeypatch.context() as patch:
        patch.setattr(Network, "_states", lambda *args: pytest.fail("A model ran."))
        tasks.rescan_facts()
    assert acme.token().texts() == [SPANISH]


def test_a_row_that_fails_stops_no_other_row_step_or_tenant(acme, globex, days_pass, monkeypatch):
    for world in (acme, globex):
        world.token().store(SPANISH), world.token().store("Plays the cello.")
        ok(world.token().post("/conversations/c/turns", {"role": "user", "text": "Hello"}))
    broken, retire = acme.tenant.facts.get(text=SPANISH), versions.retire
    monkeypatch.setattr(
        versions, "retire", lambda *args: 1 / 0 if args[1] == broken else retire(*args)
    )
    with pytest.raises(ZeroDivisionError):
        days_pass(366)
    assert list(Fact.across_tenants.filter(retired_at=None)) == [broken]
    assert (acme.tenant.turns.count(), globex.tenant.turns.count()) == (0, 0)


def test_retention_lets_go_of_the_lock_between_batches(acme, days_pass, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    for text in ("One", "Two", "Three", "Four"):
        ok(acme.token().post("/conversations/c/turns", {"role": "user", "text": text}))
    days_pass(31)
    counts = [e.details["counts"] for e in acme.events("retention.applied").order_by("sequence")]
    assert [(c["turns"], c["conversations"]) for c in counts] == [(2, 0), (2, 0), (0, 1)]


def test_lowering_the_longest_lifetime_shortens_stored_facts(acme, days_pass):
    acme.token().store(SPANISH)
    acme.token().store("Plays the cello.", expires_at=str(timezone.now() + timedelta(days=5)))
    ok(acme.app.put("/policy", {"max_days": 10}))
    tasks.rescan_facts()
    assert acme.events("fact.updated").count() == 1
    days_pass(9)
    assert acme.token().texts() == [SPANISH]
    days_pass(1)
    assert acme.token().texts() == []


def test_facts_are_read_again_when_the_model_changes(acme):
    ana = acme.token()
    ana.store("Is vegetarian and never eats meat.")
    FactIndex.objects.update(model="another model", sentence=b"", subject="")
    assert ana.recall("Suggest a steak restaurant")
    tasks.reread_facts()
    assert FactIndex.objects.values_list("model", "subject").get() == (reader().model, "food")
    assert ana.recall("Suggest a steak restaurant")


@pytest.mark.parametrize("why", [Retirement.BY_PERSON, Retirement.POLICY])
def test_a_fact_brought_back_before_it_is_reindexed_gets_its_subject(acme, why):
    fact = acme.tenant.facts.get(pk=acme.token().store(SPANISH))
    subject = fact.index.subject
    with chain.writing(acme.operator):
        versions.retire(acme.operator, fact, why)
    FactIndex.objects.update(model="an earlier model", subject="")
    if why == Retirement.POLICY:
        policy_changes.bring_back(acme.operator)
    else:
        lifetime.bring_back(acme.actor(), fact.pk)
    assert subject
    assert FactIndex.objects.values_list("model", "subject").get() == (reader().model, subject)
