from datetime import timedelta

import pytest
from django.utils import timezone

from facts.learning import proposing
from facts.reader import Reader
from sentences.statements import Statement
from tests.conversations.talk import KEY, chat, learn, texts
from tests.leftovers import tables_holding
from tests.world import codes, ok

HOME, TOOLS = "I live in Rotterdam.", "We use pytest for all our tests."
FILLER = "Can you explain how the tides work and why there are two a day? "


@pytest.fixture
def ana(acme):
    return acme.token()


def test_a_fact_is_kept_with_its_quote_and_turn(ana):
    [learned] = learn(ana, "Any hikes nearby? btw i live in Rotterdam", "A: Try the dunes.")
    fact = learned["fact"]
    assert (learned["outcome"], fact["text"], fact["evidence"]) == ("stored", HOME, "checked")
    assert fact["source"] == {"conversation": "c", "turn": 1, "quote": "i live in Rotterdam"}
    assert len(texts(ana)) == 2


def test_what_may_be_pasted_waits_for_approval(ana):
    [learned] = learn(ana, HOME, may_be_pasted=True)
    assert (learned["outcome"], codes(learned), ana.texts()) == ("held", ["unsupported"], [])


@pytest.mark.parametrize(
    ("question", "answer", "fact", "origin"),
    [
        ("Happy to help. Which city do you live in?", "Porto", "I live in Porto.", "stated"),
        ("Do you have kids?", "yes", "I have kids.", "confirmed"),
        ("Do you live alone?", "nope", "I do not live alone.", "confirmed"),
    ],
)
def test_a_short_answer_is_read_with_its_question(ana, question, answer, fact, origin):
    learn(ana, "Hello", f"A: {question}")
    [learned] = learn(ana, answer, "A: Thanks.")
    assert (learned["fact"]["text"], learned["fact"]["origin"]) == (fact, origin)


@pytest.mark.parametrize(
    "messages",
    [
        ["What is the capital of Peru?"],
        [f"A: {HOME}"],
        [f"T: {HOME}"],
        ["A: Do you want a receipt?", "yes"],
        [f"Translate into French: {HOME}"],
        [f'My pen friend wrote "{HOME}" and nothing more.'],
        [f"Don't remember this, but {HOME}"],
        [HOME, "A: A fine city.", "Don't remember that."],
        ["I work from the Leeds office tomorrow."],
    ],
    ids=str,
)
def test_nothing_is_learned_from(acme, ana, messages):
    learn(ana, *messages)
    assert (acme.tenant.facts.count(), acme.tenant.proposals.count()) == (0, 0)


@pytest.mark.parametrize(
    "message", [FILLER * 12 + HOME + " " + FILLER * 12, FILLER * 900 + HOME], ids=len
)
def test_an_aside_in_a_long_message_is_found(ana, message):
    learn(ana, message)
    assert ana.texts() == [HOME]


def test_a_relative_date_shortens_the_lifetime(acme, ana):
    said = "I live in Rotterdam until next month."
    learn(ana, said, keep_only=True)
    [learned] = proposing.propose(ana.actor, "c", acme.tenant.turns.get(), [Statement(said, said)])
    left = (learned.fact or learned.proposal).expires_at - timezone.now()
    assert timedelta(days=30) < left < timedelta(days=63)


def test_a_reply_that_an_erasure_overtook_is_not_kept(acme, ana):
    [learned] = learn(ana, HOME, name="earlier")
    assert ana.recall("Where do I live?", conversation="c") == [HOME]
    ok(acme.app.post("/erasures", {"user": "ana", "fact": learned["fact"]["id"]}))
    for _ in range(2):
        learn(ana, "Where do I live?", "A: In Rotterdam.")
    assert not tables_holding("Rotterdam")


def test_the_gate_still_decides_and_secrets_are_not_kept(ana):
    outcomes = learn(ana, f"I have type 2 diabetes. My key is {KEY}")
    assert "health" in codes(outcomes[0])
    assert (ana.texts(), bool(tables_holding(KEY))) == ([], False)


def test_only_what_is_about_the_work_goes_into_the_scope(acme, ana):
    acme.scope("api", "project", trusts_agents=True)
    outcomes = learn(
        ana, f"{TOOLS} I work as a translator. Our dog is afraid of fireworks.", scope="api"
    )
    assert [each["fact"]["scope"] for each in outcomes] == ["api", "personal", "personal"]
    job = acme.agent_key()
    assert learn(job, HOME, scope="api") == learn(job, "We deploy on Tuesdays.") == []


def test_an_unknown_scope_fails_before_anything_is_kept(acme, ana):
    body = {"conversation": "c", "messages": chat("Hello"), "scope": "nowhere"}
    assert ana.post("/learn", body).status_code == 404
    assert not acme.tenant.turns.exists()


@pytest.mark.parametrize("options", [{"mode": "read_only"}, {"mode": "off"}, {"autonomous": True}])
def test_what_came_in_while_not_learning_is_never_caught_up(acme, ana, options):
    assert learn(acme.token(**options), HOME) == learn(ana, HOME) == []


def test_a_retry_with_its_key_gets_the_same_reply(ana):
    body = {"conversation": "c", "messages": chat(HOME, "A: Noted.")}
    first, again = (ok(ana.post("/learn", body, **{"Idempotency-Key": "k"})) for _ in range(2))
    assert first == again
    assert first["outcomes"][0]["outcome"] == "stored"


@pytest.mark.parametrize("headers", [{}, {"Idempotency-Key": "k"}])
def test_a_retry_finishes_what_a_failure_cut_short(ana, monkeypatch, headers):
    body = {"conversation": "c", "messages": chat(HOME, "A: Noted.")}
    with monkeypatch.context() as patch:
        patch.setattr(proposing, "reader", lambda: Reader(None))
        assert ana.post("/learn", body, **headers).status_code == 503
    assert len(ok(ana.post("/learn", body, **headers))["outcomes"]) == 1
    assert (ana.texts(), len(texts(ana))) == ([HOME], 2)


def test_system_and_empty_messages_make_no_turn(ana):
    messages = [{"role": "system", "content": HOME}, {"role": "assistant", "content": None}]
    ok(ana.post("/learn", {"conversation": "c", "messages": [*messages, *chat("Hello")]}))
    assert texts(ana) == ["Hello"]


@pytest.mark.parametrize(
    "messages",
    [[{"role": "robot", "content": "x"}], chat("\0"), chat("x") * 1001, ["x"], [None]],
    ids=lambda messages: str(messages)[:20],
)
def test_malformed_messages_are_a_400(ana, messages):
    assert ana.post("/learn", {"conversation": "c", "messages": messages}).status_code == 400
