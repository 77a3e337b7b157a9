from dataclasses import dataclass
from uuid import UUID

from facts.drafts import Outcome
from facts.reasons import Reason
from oversight.models.imports import RowResult


@dataclass(frozen=True)
class RowOutcome:
    result: RowResult
    reasons: tuple[Reason, ...] = ()
    target: UUID | None = None

    @classmethod
    def because(cls, result: RowResult, code: str, field: str = "text") -> "RowOutcome":
        return cls(result, (Reason(code, field),))

    @classmethod
    def of(cls, outcome: Outcome) -> "RowOutcome":
        target = outcome.fact.pk if outcome.fact else None
        return cls(RowResult(outcome.result), outcome.reasons, target)

    @property
    def adds_something(self) -> bool:
        return self.result in (RowResult.STORED, RowResult.UPDATED, RowResult.HELD)

    @property
    def columns(self) -> dict[str, object]:
        reasons = [[reason.code, reason.field, reason.doubtful] for reason in self.reasons]
        return {"result": self.result, "reasons": reasons, "target": self.target}


IMPORTED_BEFORE = RowOutcome.because(RowResult.UNCHANGED, "imported_before")
ALREADY_HERE = RowOutcome.because(RowResult.UNCHANGED, "already_known")
CHANGED_SINCE = RowOutcome.because(RowResult.UNCHANGED, "changed_since")
ERASED = RowOutcome.because(RowResult.REFUSED, "erased")
NOT_IN_USE = RowOutcome.because(RowResult.SKIPPED, "not_in_use")
