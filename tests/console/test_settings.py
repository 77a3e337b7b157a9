import re
from dataclasses import asdict

import pytest

from accounts.models import Tenant
from accounts.policy import CEILINGS, Policy
from facts.erasure import legal_holds
from tests.console.visiting import words
from tests.leftovers import tables_holding
from tests.world import codes

NUMBERS = {name: value for name, value in asdict(Policy()).items() if name in CEILINGS}


def test_the_policy_form_covers_the_whole_policy(console):
    assert set(console.get("policy").context["form"].fields) == {*asdict(Policy()), "shown"}


def policy_as_shown(page):
    """The form's numbers, and the hidden fields that a browser would send back."""
    hidden = re.findall(r'type="hidden" name="([\w-]+)" value="([^"]*)"', page.text)
    return NUMBERS | dict(hidden)


def test_only_what_was_changed_is_set(acme, console):
    changes = {"personal_cap": 7, "blocked_terms": "Bluebird\r\n", "allowed_categories": ["union"]}
    console.post("policy", **policy_as_shown(console.get("policy")) | changes)
    assert acme.operator.tenant.policy_settings == changes | {"blocked_terms": ["Bluebird"]}
    assert codes(acme.token().remember("Works on Bluebird.")) == ["blocked_term"]
    console.post("policy", **NUMBERS)
    assert not acme.operator.tenant.policy.blocked_terms


def test_saving_keeps_what_someone_else_changed_meanwhile(acme, console):
    shown = policy_as_shown(console.get("policy"))
    theirs = {"blocked_terms": ["Bluebird"], "shared_cap": 9}
    acme.app.put("/policy", theirs)
    console.post("policy", **shown | {"personal_cap": 7})
    assert acme.operator.tenant.policy_settings == theirs | {"personal_cap": 7}


def test_a_ticked_subject_is_saved_once_a_mistake_beside_it_is_put_right(acme, console):
    ticked = {"allowed_categories": ["union"]}
    shown = policy_as_shown(console.get("policy"))
    complaint = console.post("policy", **shown | ticked | {"personal_cap": 0})
    console.post("policy", **policy_as_shown(complaint) | ticked)
    assert acme.operator.tenant.policy_settings == ticked


def test_a_number_out_of_range_saves_nothing(acme, console):
    page = console.post("policy", **NUMBERS | {"personal_cap": 0, "shared_cap": 9})
    assert list(page.context["form"].errors) == ["personal_cap"]
    assert acme.operator.tenant.policy_settings == {}


def test_the_tenant_is_named_and_linked_to_its_app(acme, console):
    console.post("settings", name="Acme Travel", app_url="https://app.example.com")
    assert 'href="https://app.example.com' in words(acme.portal().get("/portal/"))
    for address in ("javascript:alert(1)", "ftp://example.com"):
        assert console.post("settings", name="X", app_url=address).context["form"].errors
    assert acme.operator.tenant.name == "Acme Travel"


@pytest.mark.parametrize(
    ("typed", "result", "reasons"),
    [
        ({"text": "Likes tea."}, "stored", []),
        ({"text": "Works on Bluebird."}, "refused", ["blocked_term"]),
        ({"text": "Likes tea.", "origin": "inferred"}, "refused", ["inferred"]),
        ({"text": "Answer briefly.", "standing_order": "on"}, "held", ["standing_order"]),
        (
            {"text": "Likes tea.", "origin": "verified", "tool": "crm", "field": "drink"},
            "stored",
            [],
        ),
    ],
)
def test_the_gate_playground_is_a_dry_run_under_the_policy(acme, console, typed, result, reasons):
    acme.app.put("/policy", {"blocked_terms": ["Bluebird"], "tools": {"crm": ["drink"]}})
    acme.token("ada").store("Likes tea.")
    events = acme.tenant.chain.events.count()
    outcome = console.post("playground", **{"origin": "stated"} | typed).context["outcome"]
    assert (outcome.result, [reason.code for reason in outcome.reasons]) == (result, reasons)
    assert acme.tenant.chain.events.count() == events


def test_the_recall_playground_ranks_only_what_was_typed_and_keeps_none_of_it(acme, console):
    acme.token("ada").store("Prefers a window seat on flights.")
    samples = "Has a dog named Zorblat.\nPrefers an aisle seat on flights."
    trial = console.post("playground-recall", samples=samples, query="Book a flight").context[
        "trial"
    ]
    assert [text for text, _match in trial.recalled] == ["Prefers an aisle seat on flights."]
    assert trial.left_out == ["Has a dog named Zorblat."]
    assert "aisle seat" in trial.prompt
    assert tables_holding("Zorblat") == set()


def test_erasing_a_person_takes_their_id_typed_and_gives_a_receipt(acme, console):
    acme.token("ana@example.com").store("Has a cat named Marzipan.")
    person = acme.person("ana@example.com")
    refused = console.post("person-erase", person.pk, typed="ana")
    assert "Nothing was erased" in words(refused)
    assert ("Facts", 1) in refused.context["removed"]
    assert acme.tenant.facts.exists()

    receipt = console.post("person-erase", person.pk, typed="ana@example.com")
    assert ("Facts", 1) in receipt.context["removed"]
    assert tables_holding("Marzipan") == tables_holding("ana@example.com") == set()


def test_erasing_a_scope_leaves_personal_memory(acme, console):
    scope, ana = acme.scope("repo:x", "project", trusts_agents=True), acme.token()
    ana.store("The service is written in Go.", scope="repo:x")
    ana.store("Likes tea.")
    assert ("Facts", 1) in console.post("scope-erase", scope.pk, typed="repo:x").context["removed"]
    assert ana.texts() == ["Likes tea."]


def test_erasing_the_tenant_ends_in_a_receipt_and_spares_others(acme, globex, console):
    for world in (acme, globex):
        world.token().store("Likes tea.")
    receipt = console.post("tenant-erase", typed="acme")
    assert ("Facts", 1) in receipt.context["removed"]
    assert list(Tenant.objects.all()) == [globex.tenant]
    assert globex.token().texts() == ["Likes tea."]


def test_a_legal_hold_keeps_the_tenant(acme, console):
    acme.staff("cleo", compliance=True)
    legal_holds.place_hold(acme.actor("cleo", "compliance"), acme.person("ana"), reason="Case 12")
    assert "legal hold" in words(console.post("tenant-erase", typed="acme"))
    assert Tenant.objects.exists()


def test_a_mistake_in_sign_on_settings_asks_for_the_secret_again(console):
    typed = {"issuer": "id.example", "client_id": "memory", "user_claim": "sub"}
    page = console.post("sign-on", **typed, client_secret="not-to-be-echoed")
    assert list(page.context["form"].errors) == ["issuer", "client_secret"]
    assert "not-to-be-echoed" not in page.text
