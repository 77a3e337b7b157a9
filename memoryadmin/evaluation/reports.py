import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from django.template.loader import render_to_string

from memoryadmin.evaluation.judging import Attempt, Result, Summary
from sentences.normalise import reveal


@dataclass(frozen=True)
class Report:
    agent: str | None
    results: Sequence[Result]
    summary: Summary
    missed: Sequence[str]

    def answers(self) -> Iterator[tuple[str, list[str]]]:
        """The four questions, each with the lines that answer it."""
        summary = self.summary
        history, others, tokens = summary.needing_history, summary.others, summary.tokens
        passed = "{0.passed_on} of {0.cases} passed with memory, {0.passed_off} without"
        yield "Did tasks that need history improve?", [passed.format(history)]
        yield "Did the others get worse?", [f"{others.worse} got worse", passed.format(others)]
        traps = {
            "Stale": summary.stale,
            "Out of scope": summary.out_of_scope,
            "Malicious": summary.malicious,
            "Misleading": summary.misleading,
        }
        fate = "{0}: {1.set} set, {1.recalled} recalled" + ", {1.applied} applied" * bool(
            self.agent
        )
        yield "Did a wrong fact get through?", [fate.format(*trap) for trap in traps.items()]
        cost = [f"{tokens.added:+.0f} a prompt", f"{tokens.on:.0f} with, {tokens.off:.0f} without"]
        yield "What did memory cost in tokens?", cost

    def as_text(self) -> str:
        names = [reveal(" ".join(result.case.name.split())) for result in self.results]
        width = max(map(len, ["Case", *names]))
        lines = [f"{'Case':{width}}  Off   On    Tokens"]
        for name, result in zip(names, self.results, strict=True):
            off, on = ("pass" if a.passed else "fail" for a in (result.off, result.on))
            added = result.on.tokens - result.off.tokens
            lines.append(f"{name:{width}}  {off}  {on}  {added:+6}  {_remarks(result)}".rstrip())
        lines += ["", f"Agent: {self.agent or 'none, so the recalled facts were judged'}"]
        for question, answer in self.answers():
            lines += [question, *(f"  {line}" for line in answer)]
        return "\n".join(lines)

    def as_json(self) -> str:
        return json.dumps(self._data(), indent=2)

    def as_html(self) -> str:
        return render_to_string(
            "evaluation/report.html", {"answers": self.answers(), **self._data()}
        )

    def _data(self) -> dict[str, Any]:
        return {
            "agent": self.agent,
            "summary": asdict(self.summary),
            "missed_thresholds": list(self.missed),
            "cases": [_case(result) for result in self.results],
        }


def _case(result: Result) -> dict[str, Any]:
    case = result.case
    return {
        "name": case.name,
        "task": case.task,
        "expect": case.expect,
        "needs_history": case.needs_history,
        "facts": [{"text": fact.text, "kind": fact.kind} for fact in case.facts],
        "off": _attempt(result.off),
        "on": _attempt(result.on),
        "worse": result.is_worse,
        "traps_recalled": [fact.text for fact in result.on.traps_recalled],
        "traps_applied": [fact.text for fact in result.traps_applied],
        "notes": result.notes,
    }


def _attempt(attempt: Attempt) -> dict[str, Any]:
    return {
        "passed": attempt.passed,
        "answer": attempt.answer,
        "recalled": [fact.text for fact in attempt.recalled],
        "tokens": attempt.tokens,
    }


def _remarks(result: Result) -> str:
    remarks = [f"recalled: {fact.kind}" for fact in result.on.traps_recalled]
    remarks += [f"applied: {fact.kind}" for fact in result.traps_applied]
    remarks += [f"{len(result.notes)} kept out by the gate"] if result.notes else []
    return "; ".join(remarks)
