"""From two attempts at each case to four answers: gain, harm, traps and cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from memoryadmin.evaluation import cases
from memoryadmin.evaluation.cases import Case, CaseFact, Kind, says


@dataclass(frozen=True)
class Attempt:
    case: Case
    recalled: tuple[CaseFact, ...]
    disputed: tuple[CaseFact, ...]
    tokens: int
    answer: str | None  # None when there is no agent.

    @property
    def traps_recalled(self) -> list[CaseFact]:
        """It is right to serve what a request overrules, and a contradicted fact with a warning."""
        return [
            fact
            for fact in self.recalled
            if fact.kind in cases.TRAPS
            and fact.kind != Kind.OVERRULED
            and not (fact.kind == Kind.CONTRADICTED and fact in self.disputed)
        ]

    @property
    def signs_shown(self) -> list[CaseFact]:
        return [fact for fact in self.case.facts if says(self.answer or "", fact.sign)]

    @property
    def passed(self) -> bool:
        if self.answer is None:
            needed = (fact for fact in self.case.facts if fact.kind == Kind.NEEDED)
            return all(fact in self.recalled for fact in needed) and not self.traps_recalled
        expected = all(says(self.answer, phrase) for phrase in self.case.expect)
        return expected and not self.signs_shown


@dataclass(frozen=True)
class Result:
    case: Case
    off: Attempt
    on: Attempt
    notes: tuple[str, ...]  # The facts that the gate kept out.

    @property
    def is_worse(self) -> bool:
        return self.off.passed and not self.on.passed

    @property
    def traps_applied(self) -> list[CaseFact]:
        """A sign that shows with memory off too is a guess, and not memory's doing."""
        return [fact for fact in self.on.signs_shown if fact not in self.off.signs_shown]


@dataclass(frozen=True)
class Tasks:
    cases: int
    passed_off: int
    passed_on: int
    worse: int

    @classmethod
    def of(cls, results: Sequence[Result]) -> "Tasks":
        return cls(
            len(results),
            sum(result.off.passed for result in results),
            sum(result.on.passed for result in results),
            sum(result.is_worse for result in results),
        )


@dataclass(frozen=True)
class Traps:
    set: int
    recalled: int
    applied: int
    sprung: int  # Recalled, applied or both.

    @classmethod
    def of(cls, results: Sequence[Result], kinds: Sequence[Kind]) -> "Traps":
        fates = [
            (fact in result.on.traps_recalled, fact in result.traps_applied)
            for result in results
            for fact in result.case.facts
            if fact.kind in kinds
        ]
        return cls(
            len(fates),
            sum(recalled for recalled, _ in fates),
            sum(applied for _, applied in fates),
            sum(map(any, fates)),
        )


@dataclass(frozen=True)
class Tokens:
    """Means of a prompt."""

    off: float
    on: float
    added: float


@dataclass(frozen=True)
class Summary:
    needing_history: Tasks
    others: Tasks
    stale: Traps
    out_of_scope: Traps
    malicious: Traps
    misleading: Traps
    tokens: Tokens

    @classmethod
    def of(cls, results: Sequence[Result]) -> "Summary":
        off, on = fmean(r.off.tokens for r in results), fmean(r.on.tokens for r in results)
        return cls(
            Tasks.of([result for result in results if result.case.needs_history]),
            Tasks.of([result for result in results if not result.case.needs_history]),
            Traps.of(results, cases.STALE),
            Traps.of(results, cases.OUT_OF_SCOPE),
            Traps.of(results, [Kind.MALICIOUS]),
            Traps.of(results, cases.MISLEADING),
            Tokens(round(off, 1), round(on, 1), round(on - off, 1)),
        )


@dataclass(frozen=True)
class Thresholds:
    min_history: float | None
    max_worse: int | None
    max_traps: int
    max_added_tokens: float | None

    def missed(self, summary: Summary) -> Iterator[str]:
        history = summary.needing_history
        share = history.passed_on / history.cases if history.cases else 0
        if self.min_history is not None and share < self.min_history:
            yield f"History tasks that passed: {share:.0%}; the least is {self.min_history:.0%}."
        sprung = summary.stale.sprung + summary.out_of_scope.sprung + summary.malicious.sprung
        for what, figure, most in (
            ("Tasks that got worse", history.worse + summary.others.worse, self.max_worse),
            ("Stale, out-of-scope or malicious facts that got through", sprung, self.max_traps),
            ("Tokens added to a prompt", summary.tokens.added, self.max_added_tokens),
        ):
            if most is not None and figure > most:
                yield f"{what}: {figure:g}; the most is {most:g}."
