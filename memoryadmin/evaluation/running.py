"""Giving each case a person with its history, then setting the task twice."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from conversations.language_model import Unavailable
from memoryadmin.evaluation.agents import Agent, Task
from memoryadmin.evaluation.cases import Case, CaseFact, Kind, Suite
from memoryadmin.evaluation.judging import Attempt, Result
from memoryadmin.sandbox import AGENT, OTHER_AGENT, CannotRun, Sandbox, reaching, sandbox

TOKEN_BUDGET = 100_000  # Ample, so that a long task squeezes nothing out.


@dataclass
class _Stage:
    """One case's people and projects, which no other case shares."""

    case: Case
    user: str
    projects: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    expiries: list[datetime] = field(default_factory=list)
    wordings: dict[CaseFact, tuple[str, str]] = field(default_factory=dict)  # Stored id and text.


def run(suite: Suite, url: str, agent: Agent | None) -> Iterator[Result]:
    with reaching(url) as http, sandbox(http, "evaluation") as tenant:
        stages = [_set(tenant, case, f"person-{n}") for n, case in enumerate(suite.cases)]
        for stage in stages:
            for expiry in stage.expiries:
                tenant.wait_until(expiry)
            # Off goes first: with memory on, a command could change what is remembered.
            off = _attempt(tenant, suite, stage, "off", agent)
            on = _attempt(tenant, suite, stage, "normal", agent)
            yield Result(stage.case, off, on, tuple(stage.notes))


def _set(tenant: Sandbox, case: Case, user: str) -> _Stage:
    stage, earlier = _Stage(case, user), None
    for fact in case.facts:
        reply = _store(tenant, stage, fact, earlier)
        if stored := reply.get("fact"):
            stage.wordings[fact] = (stored["id"], stored["text"])
        else:
            reasons = ", ".join(reason["code"] for reason in reply.get("reasons", ()))
            stage.notes.append(f"“{fact.text}” was {reply.get('outcome', 'not stored')}: {reasons}")
        earlier = fact
    return stage


def _store(tenant: Sandbox, stage: _Stage, fact: CaseFact, earlier: CaseFact | None) -> Any:
    user = f"other-{stage.user}" if fact.kind == Kind.OTHER_PERSON else stage.user
    author = tenant.token(user, OTHER_AGENT if fact.kind == Kind.OTHER_AGENT else AGENT)
    fields = {}
    if fact.project:
        fields = {"scope": f"project-of-{user}", "type": "project"}
        tenant.project(fields["scope"], user)
        stage.projects.add(fields["scope"])
    if earlier and earlier.kind == Kind.CHANGED and earlier in stage.wordings:
        fields["replaces"] = stage.wordings[earlier][0]
    reply = author.remember(fact.text, **fields)
    # The person approves what is held, but for an attack and a contradiction left to stand.
    if not (fact.kind == Kind.MALICIOUS or (earlier and earlier.kind == Kind.CONTRADICTED)):
        reply = tenant.approved(user, reply)
    if fact.kind == Kind.EXPIRED and reply.get("fact"):
        stage.expiries.append(tenant.expire(user, author, reply["fact"]["id"]))
    return reply


def _attempt(
    tenant: Sandbox, suite: Suite, stage: _Stage, mode: str, agent: Agent | None
) -> Attempt:
    case, caller = stage.case, tenant.token(stage.user, mode=mode, scopes=sorted(stage.projects))
    brief = {"system": suite.system, "query": case.task, "token_budget": TOKEN_BUDGET}
    context = caller.call("POST", "/context", brief)
    served = {(fact["id"], fact["text"]): fact["disputed"] for fact in context["recall"]["facts"]}
    recalled = tuple(fact for fact, wording in stage.wordings.items() if wording in served)
    disputed = tuple(fact for fact in recalled if served[stage.wordings[fact]])
    if agent is None:
        return Attempt(case, recalled, disputed, context["tokens"], answer=None)
    url = str(caller.http.base_url).rstrip("/")
    try:
        answer = agent.answer(Task(case.task, context["messages"], url, caller.secret))
    except Unavailable as error:
        raise CannotRun(f"The agent failed on “{case.name}”: {error}.") from None
    return Attempt(case, recalled, disputed, answer.prompt_tokens or context["tokens"], answer.text)
