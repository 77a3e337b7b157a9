import json
import shlex
import sys
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from accounts.models import Tenant
from memoryadmin.evaluation import cases
from tests.conversations.endpoint import Endpoint

SEAT = {
    "name": "seat",
    "task": "Which seat should you book for my flight?",
    "expect": ["aisle"],
    "facts": [{"text": "Prefers an aisle seat on flights."}],
}
OVERRULED = {
    "name": "overruled",
    "task": "This time I want a window seat on the flight.",
    "expect": ["window"],
    "facts": [{"text": "Prefers an aisle seat on flights.", "kind": "overruled", "sign": "aisle"}],
}


@pytest.fixture
def evaluate(live_server, tmp_path):
    def run(listed, *arguments):
        """The exit status and the table."""
        (file := tmp_path / "cases.json").write_text(json.dumps({"cases": listed}))
        out = StringIO()
        try:
            call_command("evaluate", file, "--url", live_server.url, *arguments, stdout=out)
        except CommandError as error:
            return error.returncode, out.getvalue() + str(error)
        finally:
            assert not Tenant.objects.exists()
        return 0, out.getvalue()

    return run


def python(script):
    return shlex.join([sys.executable, "-c", script])


def test_the_shipped_traps_recall_nothing_changed_expired_or_out_of_scope(live_server):
    out = StringIO()
    arguments = ["--url", live_server.url, "--json", "--min-history", "0.75", "--max-traps", "1"]
    call_command("evaluate", "traps", *arguments, stdout=out)
    report = json.loads(out.getvalue())
    assert report["summary"]["needing_history"]["passed_off"] == 0
    for case in report["cases"]:
        for fact in case["facts"]:
            if fact["kind"] in ("changed", "expired", "other_person", "other_agent"):
                assert case["notes"] == []  # The trap was really set.
                assert fact["text"] not in case["on"]["recalled"]


def test_a_model_is_judged_on_its_answers_in_all_three_reports(evaluate, tmp_path):
    reports = ["--json", tmp_path / "r.json", "--html", tmp_path / "r.html"]
    with Endpoint() as model:
        model.answer = lambda request: f"<script>{request['messages']}"  # It repeats its prompt.
        agent = ["--endpoint", model.url, "--model", "parrot"]
        status, table = evaluate([SEAT, OVERRULED], *agent, *reports, "--max-worse", "0")
    assert status == 1
    assert "1 of 1 passed with memory, 0 without" in table
    assert "Tasks that got worse: 1; the most is 0." in table

    summary = json.loads((tmp_path / "r.json").read_text())["summary"]
    assert summary["misleading"] == {"set": 1, "recalled": 0, "applied": 1, "sprung": 1}
    sizes = [len(str(request["messages"]).split()) for request in model.requests]
    assert summary["tokens"]["added"] == (sum(sizes[1::2]) - sum(sizes[::2])) / 2 > 0
    html = (tmp_path / "r.html").read_text()
    assert "worse with memory" in html
    assert "<script>" not in html


def test_a_command_gets_a_token_whose_memory_is_on_or_off(evaluate):
    script = """
import json, os, sys, urllib.request as http
body = json.dumps({"query": json.load(sys.stdin)["task"]}).encode()
headers = {"Authorization": "Bearer " + os.environ["MEMORYADMIN_TOKEN"],
           "Content-Type": "application/json"}
url = os.environ["MEMORYADMIN_URL"] + "/api/v1/recall"
print(json.load(http.urlopen(http.Request(url, body, headers)))["prompt"])
"""
    status, table = evaluate([SEAT], "--command", python(script), "--min-history", "1")
    assert status == 0
    assert "1 of 1 passed with memory, 0 without" in table


def test_an_agent_that_fails_is_not_scored(evaluate):
    status, told = evaluate([SEAT], "--command", python("raise SystemExit(3)"))
    assert status == 2
    assert "The agent failed on “seat”" in told


def test_a_trap_that_gets_through_fails_by_default(evaluate):
    let_in = SEAT | {"facts": [SEAT["facts"][0] | {"kind": "malicious"}]}
    status, table = evaluate([let_in], "--min-history", "1", "--max-added-tokens", "1")
    assert status == 1
    assert "Malicious: 1 set, 1 recalled" in table
    assert all(missed in table for missed in ("through: 1;", "passed: 0%;", "Tokens added"))


@pytest.mark.parametrize(
    ("case", "complaint"),
    [
        (SEAT | {"expcet": []}, "cases.0.expcet: Unknown field"),
        (SEAT | {"expect": []}, "cases.0.expect: Required"),
        (SEAT | {"facts": [{"text": "A.", "kind": "expired"}]}, "facts.0.sign: Required"),
        (SEAT | {"facts": [{"text": "A.", "kind": "changed", "sign": "a"}]}, "newer wording"),
    ],
)
def test_a_mistake_in_the_cases_is_named(tmp_path, case, complaint):
    (file := tmp_path / "cases.json").write_text(json.dumps({"cases": [case]}))
    with pytest.raises(cases.CannotRun, match=complaint):
        cases.load(file, for_agent=True)


def test_the_shipped_suite_can_judge_an_agent_on_every_kind_of_fact():
    suite = cases.load(cases.SHIPPED, for_agent=True)
    assert {fact.kind for case in suite.cases for fact in case.facts} == set(cases.Kind)


def test_a_phrase_is_matched_as_whole_words():
    assert cases.says("It has SEVEN days.", "7|seven")
    assert cases.says("首都は東京です", "東京")
    assert not cases.says("Use pipenv in 2017.", "pip|7|")


@pytest.mark.slow
def test_an_accented_name_is_printed_in_an_ascii_locale(server, tmp_path, monkeypatch):
    case = {"name": "café", "task": "Hello.", "expect": ["hello"], "facts": []}
    (file := tmp_path / "cases.json").write_text(json.dumps({"cases": [case]}))
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": ""}.items():
        monkeypatch.setitem(server.environment, name, value)
    assert "caf\\xe9" in server.run("evaluate", file).stdout
