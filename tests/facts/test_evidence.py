import pytest

from tests.world import codes, ok

SPANISH = "Prefers replies in Spanish."
ASKS = "Please reply in Spanish from now on."


def say(api, text, role="user"):
    ok(api.post("/conversations/c/turns", {"role": role, "text": text}))


def cite(api, turn=1, text=SPANISH, origin="stated", **source):
    return api.remember(text, origin=origin, source={"conversation": "c", "turn": turn, **source})


def test_fact_is_checked_against_the_turn_that_it_cites(acme):
    ana = acme.token()
    say(ana, ASKS)
    assert codes(cite(ana, text="Enjoys hiking in the mountains.")) == ["unsupported"]
    assert codes(cite(ana, quote="I only ever speak Spanish")) == ["unsupported"]
    assert cite(ana, quote="reply in Spanish")["fact"]["evidence"] == "checked"


def test_turn_that_we_do_not_hold_is_the_agents_report(acme):
    assert cite(acme.token())["fact"]["evidence"] == "reported"


def test_tenant_can_require_checked_evidence(acme):
    ok(acme.app.put("/policy", {"require_checked_evidence": True}))
    ana = acme.token()
    assert codes(cite(ana)) == ["unchecked"]
    say(ana, ASKS)
    assert cite(ana)["outcome"] == "stored"


@pytest.mark.parametrize("role", ["assistant", "tool"])
def test_only_the_persons_own_turn_counts(acme, role):
    ana = acme.token()
    say(ana, ASKS, role)
    assert codes(cite(ana)) == ["not_persons_turn"]


def test_what_was_said_in_confidence_is_refused(acme):
    ana = acme.token()
    say(ana, f"Don't remember this. {ASKS}")
    assert codes(cite(ana)) == ["in_confidence"]


@pytest.mark.parametrize(
    ("answer", "outcome"), [("Yes, please.", "stored"), ("No, thanks.", "refused")]
)
def test_person_confirms_what_the_agent_asked(acme, answer, outcome):
    ana = acme.token()
    say(ana, "Do you prefer replies in Spanish?", "assistant")
    say(ana, answer)
    assert cite(ana, 2, origin="confirmed")["outcome"] == outcome


def test_checked_project_fact_needs_no_review(acme):
    acme.scope("repo:api", "project")
    ana = acme.token(scopes=["repo:api"])
    say(ana, "Our API service uses pytest.")
    source = {"conversation": "c", "turn": 1}
    assert (
        ana.remember("The API service uses pytest.", type="project", source=source)["outcome"]
        == "stored"
    )


@pytest.mark.parametrize(
    ("mode", "code"), [("read_only", "mode"), ("off", "mode"), ("private", "turn_not_kept")]
)
def test_there_is_no_catching_up_on_a_turn_from_a_stricter_mode(acme, mode, code):
    say(acme.token(mode=mode), ASKS)
    assert codes(cite(acme.token())) == [code]


def test_sensitive_refusal_leaves_a_code_and_marks_the_turn(acme):
    ana = acme.token()
    say(ana, "I was diagnosed with diabetes.")
    assert "health" in codes(cite(ana, text="Was diagnosed with diabetes.", run="r"))
    assert acme.tenant.turns.get().is_sensitive
    assert "diabetes" not in str(list(acme.tenant.steps.values()))
    assert "sensitive" in acme.tenant.steps.get().result["reasons"]


def test_private_conversation_cannot_be_cited_as_a_run(acme):
    ana = acme.token()
    ok(ana.put("/conversations/c", {"mode": "private"}))
    assert codes(ana.remember(SPANISH, source={"run": "c"})) == ["mode"]
