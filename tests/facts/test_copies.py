"""What goes with an erased fact, by record and by meaning, and what stays."""

import json
from datetime import timedelta

import pytest
from django.db.models import F

from accounts.actions import pauses
from accounts.modes import Mode
from audit import chain
from facts import tasks
from facts.erasure import erase, legal_holds, search
from facts.models import Search
from sentences import copies, pairs
from tests.conversations.talk import learn
from tests.facts.test_erase import erase_fact, say, summarise
from tests.leftovers import tables_holding
from tests.restores import lost_to_a_restore
from tests.world import assert_unbroken, ok

NURSE, LONDON = "Works as a nurse.", "Lives in London."


def read(api, conversation="c"):
    return ok(api.get(f"/conversations/{conversation}"))


def said(api, conversation="c"):
    return [turn["text"] for turn in read(api, conversation)["turns"]]


def cite(conversation, turn):
    return {"conversation": conversation, "turn": turn}


@pytest.fixture
def no_models(settings, tmp_path):
    """Call it to take the models away. It returns a function that brings them back."""

    def take_away():
        folder, settings.MODEL_FOLDER = settings.MODEL_FOLDER, str(tmp_path)
        return lambda: setattr(settings, "MODEL_FOLDER", folder)

    return take_away


def test_cited_turns_their_replies_and_summaries_go_by_record(acme, no_models):
    ana = acme.token()
    say(ana, "c", "I'm a nurse.")
    fact = ana.store(NURSE, source=cite("c", 1))
    say(ana, "c", "Thanks, I'll remember that you're a nurse.", "assistant")
    say(ana, "c", "What is the capital of Peru?")
    say(ana, "d", "As I said, I'm a nurse.")
    assert ana.remember(NURSE, source=cite("d", 1))["outcome"] == "unchanged"
    ok(summarise(ana, "d", "The user is a nurse."))
    no_models()
    assert erase_fact(acme, fact)["counts"]["turns"] == 3
    assert tables_holding("nurse") == set()
    assert tables_holding("Peru") == {"conversations_turn"}


def test_turns_cited_for_a_proposal_go_with_the_fact_that_it_became(acme, no_models):
    acme.scope("team")
    ana, text = acme.token(), "The team deploys on Tuesdays."
    for name in "cd":
        say(ana, name, "We always deploy on Tuesdays.")
        proposal = ana.propose(text, scope="team", source=cite(name, 1))
    fact = ok(acme.decide(proposal, "rita"))["fact"]["id"]
    no_models()
    erase_fact(acme, fact, "rita")
    assert tables_holding("Tuesday") == set()


@pytest.mark.parametrize(
    ("fact", "role", "copy"),
    [
        ("Prefers replies in Spanish.", "assistant", "Got it, you prefer Spanish."),
        (LONDON, "assistant", "Since you're based in London, take the tube."),
        ("Has a cat named Zanzibelle.", "user", "zanzibelle knocked the lamp over"),
        ("Hat eine Katze namens Zanzibelle.", "user", "Zanzibelle schläft schon wieder"),
        ("大阪に住んでいる。", "user", "実は大阪に住んでいるんです"),
    ],
)
def test_a_passage_that_states_it_goes(acme, fact, role, copy):
    ana = acme.token()
    say(ana, "c", copy, role)
    erase_fact(acme, ana.store(fact))
    assert said(ana) == []


@pytest.mark.parametrize(
    ("fact", "text"),
    [
        ("Has a son named Will.", "I will send the draft later."),
        ("Has a son named Max.", "Raise max_connections to 200."),
        ("Lives in Lisbon.", "My brother is planning a holiday in Lisbon."),
    ],
)
def test_a_shared_word_takes_nothing(acme, fact, text):
    acme.agent("sales")
    sales = acme.token(agent="sales")
    say(sales, "c", text)
    ok(summarise(sales, "c", text))
    ok(sales.put("/conversations/c", {"state": {"next": text}}))
    steps = {"text": "Sending a draft", "steps": [text], "origin": "stated", "source": {"run": "r"}}
    ok(sales.post("/procedures", steps))
    before = read(sales)
    counts = erase_fact(acme, acme.token().store(fact))["counts"]
    assert (read(sales), counts["proposals"]) == (before, 0)


def test_only_the_passage_goes_from_a_turn_a_state_and_a_step(acme):
    ana = acme.token()
    say(ana, "c", "Find me a dentist. I live in London. It must open on Saturdays.")
    state = {"task": "Find a dentist", "notes": ["The user lives in London.", "Saturdays only"]}
    ok(ana.put("/conversations/c", {"state": state}))
    ok(ana.post("/runs/r/steps", {"kind": "note", "text": "The user lives in London. Searching."}))
    erase_fact(acme, ana.store(LONDON))
    assert said(ana) == ["Find me a dentist. [erased] It must open on Saturdays."]
    assert read(ana)["state"] == {"task": "Find a dentist", "notes": ["Saturdays only"]}
    assert ok(ana.get("/runs/r"))["steps"][0]["text"] == "[erased] Searching."
    assert tables_holding("London") == set()


def test_a_name_is_found_in_escaped_json(acme):
    ana = acme.token()
    text = json.dumps({"to": "walk\nŻanzibelle"})
    ok(ana.post("/runs/r/steps", {"kind": "tool_call", "tool": "note", "text": text}))
    erase_fact(acme, ana.store("Has a dog named Żanzibelle."))
    assert tables_holding("anzibelle") == set()


def test_a_copy_in_other_words_is_found_in_a_long_history(acme, monkeypatch):
    monkeypatch.setattr(copies, "MISSES_IN_A_ROW", 5)
    monkeypatch.setattr(copies, "MOST_ENCODED", 0)
    ana = acme.token()
    say(ana, "c", "I never eat meat or fish.")
    say(ana, "c", " ".join(f"Explain how joins work in query {n}." for n in range(60)))
    tasks.encode_turns()
    erase_fact(acme, ana.store("Is vegetarian."))
    assert [text[:7] for text in said(ana)] == ["Explain"]


@pytest.mark.parametrize(
    "wording", ["Has a cat named Zanzibelle.", "Their cat is called Zanzibelle."]
)
def test_another_agents_copy_is_named_in_the_preview_and_goes(acme, wording):
    acme.agent("sales")
    sales = acme.token(agent="sales")
    sales.store(wording)
    sales.store(LONDON)
    fact = acme.token().store("Has a cat named Zanzibelle.")
    page = acme.portal().post("/portal/facts/erase", {"fact": fact})
    assert "A fact that “sales” also keeps" in page.text
    assert erase_fact(acme, fact)["counts"]["facts"] == 2
    assert (sales.texts(), tables_holding("Zanzibelle")) == ([LONDON], set())


def test_a_person_can_spare_a_doubtful_passage_and_no_other(acme):
    ana, portal = acme.token(), acme.portal()
    for text in ("Buy a Biscuit tin.", "Order a Biscuit cake.", "I have a dog named Biscuit."):
        say(ana, "c", text)
    fact = ana.store("Has a dog named Biscuit.")
    keys = {p.text[:3]: p.key for p in erase.preview_facts(acme.actor(), [fact]).passages}
    page = portal.post("/portal/facts/erase", {"fact": fact})
    assert [copy.key for copy in page.context["doubtful"]] == [keys["Buy"], keys["Ord"]]
    form = {"fact": fact, "confirmed": "yes", "doubtful": " ".join(keys.values())}
    with lost_to_a_restore():
        portal.post("/portal/facts/erase", form | {"erase": keys["Ord"]})
        assert said(ana) == ["Buy a Biscuit tin."]
    assert said(ana) == ["Buy a Biscuit tin."]


@pytest.mark.parametrize("is_spared", [False, True])
def test_the_preview_promises_another_facts_turns_only_if_that_fact_goes(acme, is_spared):
    acme.agent("sales")
    ana, sales, portal = acme.token(), acme.token(agent="sales"), acme.portal()
    fact = learn(ana, "I live in London.")[0]["fact"]["id"]
    learn(sales, "I am based in London.", "A: Try the number 9 bus.")
    page = portal.post("/portal/facts/erase", {"fact": fact}).context
    [twin] = page["doubtful"]
    assert "number 9" in page["following"][-1].text
    assert [copy.text for copy in page["certain"] if "live in" in copy.text] == [
        "I live in London."
    ]
    assert not any("number 9" in copy.text for copy in page["certain"])
    form = {"fact": fact, "confirmed": "yes", "doubtful": twin.key}
    portal.post("/portal/facts/erase", form | ({} if is_spared else {"erase": twin.key}))
    assert bool(tables_holding("number 9")) == is_spared


def test_a_waiting_copy_takes_the_turns_cited_for_it(acme):
    acme.agent("sales")
    ana, sales = acme.token(), acme.token(agent="sales")
    say(sales, "c", "I live in London.")
    ok(sales.post("/conversations/c/turns", {"role": "assistant", "text": "Try the number 9 bus."}))
    acme.scope("team", agents={"sales": "writer"})
    sales.propose(LONDON, scope="team", source=cite("c", 1))
    erase_fact(acme, ana.store(LONDON))
    assert tables_holding("number 9") == set()


def test_a_fact_in_the_very_words_of_an_erased_sentence_goes_with_it(acme):
    acme.agent("sales")
    ana, sales = acme.token(), acme.token(agent="sales")
    fact = learn(ana, "私は札幌に住んでいます。")[0]["fact"]["id"]
    assert learn(sales, "札幌に住んでいるので冬は走れません。")[0]["outcome"] == "stored"
    erase_fact(acme, fact)
    assert tables_holding("札幌") == set()


def test_a_managers_preview_shows_nobody_elses_words(acme):
    acme.scope("repo", "project", trusts_agents=True)
    ana, text = acme.token(), "The API uses pytest."
    say(ana, "c", text)
    preview = erase.preview_facts(acme.actor("rita"), [ana.store(text, scope="repo")])
    assert (preview.erasure.counts["turns"], preview.turns, preview.passages) == (1, [], [])


def test_no_model_runs_under_the_lock(acme, monkeypatch):
    ana, ask, locked = acme.token(), pairs.ask, []
    say(ana, "c", "London is home for me.")
    body = {"user": "ana", "fact": ana.store(LONDON)}
    monkeypatch.setattr(
        pairs, "ask", lambda *a, **k: locked.append(chain.is_locked()) or ask(*a, **k)
    )
    receipt = ok(acme.app.post("/erasures", body, **{"Idempotency-Key": "k"}))
    assert (set(locked), receipt["counts"]["turns"], receipt["progress"]) == ({False}, 1, 100)
    assert not Search.across_tenants.exists()


@pytest.mark.parametrize("why", ["no models", "too large"])
def test_what_waits_to_be_searched_is_hidden_until_it_has_been(acme, no_models, monkeypatch, why):
    acme.agent("sales")
    ana, sales = acme.token(), acme.token(agent="sales")
    say(ana, "c", "London is home for me.")
    say(ana, "c", "What is the capital of Peru?")
    ok(ana.put("/conversations/c", {"state": {"step": 2}}))
    ok(ana.post("/runs/r/steps", {"kind": "note", "text": "The user is based in London."}))
    sales.store("Is based in London.")
    fact = ana.store(LONDON)
    if why == "no models":
        bring_back = no_models()
    else:
        monkeypatch.setattr(search, "IN_A_REQUEST", 0)
        bring_back = monkeypatch.undo
    assert erase_fact(acme, fact, preview=True)["progress"] == 0
    receipt = erase_fact(acme, fact)

    shown = [
        ana.get("/conversations/c"),
        ana.get("/runs/r"),
        ana.post("/context", {"query": "Hello", "conversation": "c"}),
        ana.post("/conversation-search", {"query": "home"}),
        sales.get("/facts"),
        acme.portal().get("/portal/conversations"),
    ]
    assert not any("London" in reply.text for reply in shown)
    assert receipt["progress"] < 100
    assert (
        "Searching for other copies"
        in acme.portal().get(f"/portal/data/receipts/{receipt['id']}").text
    )
    assert ana.put("/conversations/c", {"state": {}}).status_code == 409
    say(ana, "new", "Hello again")
    assert said(ana, "new") == ["Hello again"]

    bring_back()
    tasks.search_for_copies()
    receipt = ok(acme.app.get(f"/erasures/{receipt['id']}"))
    assert (receipt["progress"], receipt["counts"]["facts"]) == (100, 2)
    assert (said(ana), read(ana)["state"]) == (["What is the capital of Peru?"], {"step": 2})
    assert tables_holding("London") == set()
    assert_unbroken(acme)


def test_a_withheld_fact_that_is_no_copy_is_given_again(acme, no_models):
    acme.agent("sales")
    sales, other = acme.token(agent="sales"), "Their sister studies in London."
    sales.store(other)
    fact = acme.token().store(LONDON)
    bring_back = no_models()
    erase_fact(acme, fact)
    assert sales.texts() == []
    bring_back()
    tasks.search_for_copies()
    assert sales.texts() == [other]


@pytest.mark.parametrize(("turns", "is_searched"), [(2, True), (search.IN_A_SCOPES_PREVIEW, False)])
def test_a_scopes_preview_begins_no_search_that_it_cannot_finish(
    acme, monkeypatch, turns, is_searched
):
    team, ana = acme.scope("team"), acme.token()
    ok(acme.decide(ana.propose("The team deploys on Tuesdays.", scope="team"), "rita"))
    for number in range(turns):
        say(ana, "c", f"What is {number} squared?")
    asked, ask = [], pairs.ask
    monkeypatch.setattr(pairs, "ask", lambda *a, **k: asked.append(a) or ask(*a, **k))
    shown = erase.erase_scope(acme.operator, team, preview=True)
    assert (not shown.searches_later, bool(asked)) == (is_searched, is_searched)
    assert shown.counts["facts"] == 1


def test_a_state_written_during_the_search_is_searched_too(acme, monkeypatch):
    ana, find = acme.token(), search.Matcher.find
    say(ana, "c", "London is home for me.")
    late = [{"note": "The user is based in London."}]

    def find_then_write(matcher, wording):
        found = find(matcher, wording)
        if late:
            ok(ana.put("/conversations/c", {"state": late.pop()}))
        return found

    monkeypatch.setattr(search.Matcher, "find", find_then_write)
    erase_fact(acme, ana.store(LONDON))
    assert (late, tables_holding("London")) == ([], set())


def test_a_cut_outlives_a_restore_from_before_its_fact(acme):
    ana = acme.token()
    say(ana, "c", "I live in London. Find me a dentist.")
    with lost_to_a_restore():
        erase_fact(acme, ana.store(LONDON))
    assert said(ana) == ["[erased] Find me a dentist."]
    assert ana.remember("Is based in London.")["outcome"] == "held"


def test_a_hold_keeps_what_the_search_cuts_and_its_own_reason(acme):
    ana = acme.token()
    say(ana, "c", "Zanzibelle is asleep. Find me a dentist.")
    hold = legal_holds.place_hold(acme.operator, acme.person("ana"), reason="Zanzibelle dispute")
    erase_fact(acme, ana.store("Has a cat named Zanzibelle."))
    assert tables_holding("is asleep") == {"facts_erasure"}
    ok(acme.app.post("/erasures", {"user": "ana"}))
    assert tables_holding("Zanzibelle dispute") == {"accounts_note"}
    legal_holds.release_hold(acme.operator, hold.pk, reason="Settled")
    assert tables_holding("Zanzibelle") == set()


@pytest.mark.parametrize("what", [{}, {"conversation": "c"}])
def test_a_hold_on_a_scope_keeps_what_a_member_takes_from_it(acme, what):
    team, ana = acme.scope("team"), acme.token()
    say(ana, "c", "Honestly we deploy on Tuesdays. My hobby is chess.")
    source = cite("c", 1) | {"quote": "Honestly we deploy on Tuesdays"}
    ana.propose("The team deploys on Tuesdays.", scope="team", source=source)
    legal_holds.place_hold(acme.operator, team, reason="Matter 12")
    assert ok(acme.app.post("/erasures", {"user": "ana", "agent": "helper", **what}))["held"]
    assert (tables_holding("Honestly"), tables_holding("chess")) == ({"facts_erasure"}, set())


@pytest.mark.parametrize("end", ["lifted", "erased"])
def test_a_restriction_keeps_a_copy_from_every_erasure_but_the_persons_own(acme, end):
    team, ana = acme.scope("team"), acme.token()
    say(ana, "c", "Honestly we deploy on Tuesdays.")
    proposal = ana.propose("The team deploys on Tuesdays.", scope="team", source=cite("c", 1))
    ok(acme.decide(proposal, "rita"))
    own, person = ana.store(LONDON), acme.person("ana")
    restriction = pauses.pause(acme.operator, person, Mode.PRIVATE, is_restriction=True)
    assert not erase_fact(acme, own)["held"]
    assert erase.erase_scope(acme.operator, team).is_held
    hold = legal_holds.place_hold(acme.operator, person, reason="Matter 12")
    legal_holds.release_hold(acme.operator, hold.pk, reason="Settled")
    assert tables_holding("Honestly") == {"facts_erasure"}
    if end == "lifted":
        pauses.resume(acme.operator, restriction.pk)
    else:
        erase.erase_person(acme.operator, person)
    assert tables_holding("Honestly") == set()


def test_a_recall_dated_by_a_slow_clock_still_drops_the_summary(acme):
    ana = acme.token()
    fact = ana.store(LONDON, always=True)
    ana.recall("Hello", conversation="c")
    acme.tenant.recalls.update(created_at=F("created_at") - timedelta(minutes=10))
    say(ana, "c", "Hello")
    ok(summarise(ana, "c", "Suggested a walk by the Thames."))
    erase_fact(acme, fact)
    assert tables_holding("Thames") == set()


def context(api):
    return ok(api.post("/context", {"query": "Any ideas?", "conversation": "c"}))["revision"]


def put_summary(api, revision=None):
    headers = {} if revision is None else {"If-Match": f'"{revision}"'}
    body = {"text": "A walk by the Thames.", "through_turn": 1}
    return api.put("/conversations/c/summary", body, **headers).status_code


@pytest.mark.parametrize("has_begun", [True, False])
def test_after_an_erasure_a_summary_needs_the_revision_of_a_later_reading(acme, has_begun):
    ana = acme.token()
    fact = ana.store(LONDON, always=True)
    if has_begun:
        say(ana, "c", "Hello")
    stale = context(ana)
    erase_fact(acme, fact)
    say(ana, "c", "Any ideas?")
    fresh = context(ana)
    assert [put_summary(ana), put_summary(ana, stale), put_summary(ana, fresh)] == [409, 412, 200]


@pytest.mark.parametrize("is_posted", [True, False])
@pytest.mark.parametrize("what", ["fact", "memory"])
def test_the_reply_in_flight_is_not_kept_and_the_next_is(acme, is_posted, what):
    ana = acme.token()
    fact = ana.store(LONDON, always=True)
    if is_posted:
        say(ana, "c", "Any ideas?")
    context(ana)
    which = {"fact": fact} if what == "fact" else {"agent": "helper"}
    ok(acme.app.post("/erasures", {"user": "ana", **which}))
    if not is_posted:
        say(ana, "c", "Any ideas?")
    reply = {"role": "assistant", "text": "Walk by the Thames."}
    assert not ok(ana.post("/conversations/c/turns", reply))["kept"]
    say(ana, "c", "Anything else?")
    say(ana, "c", "Try a museum.", "assistant")
    assert (said(ana)[-1], tables_holding("Thames")) == ("Try a museum.", set())


def test_a_reply_already_posted_leaves_the_next_alone(acme):
    ana = acme.token()
    fact = ana.store(LONDON, always=True)
    context(ana)
    say(ana, "c", "Hello.", "assistant")
    erase_fact(acme, fact)
    say(ana, "c", "Any ideas?")
    say(ana, "c", "Try a museum.", "assistant")
    assert said(ana) == ["Hello.", "Any ideas?", "Try a museum."]


def test_many_facts_have_one_receipt(acme):
    facts = [acme.token().store(text) for text in (NURSE, LONDON)]
    portal = acme.portal()
    portal.post("/portal/facts/erase", {"fact": facts, "confirmed": "yes"})
    assert acme.tenant.erasures.count() == 1
    assert "2 facts were erased" in portal.get("/portal/data").text
    assert acme.events("fact.erased").count() == 2
