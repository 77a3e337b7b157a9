"""A tenant's policy. The tenant stores only what it has set; the rest is these defaults."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

# The most that each number may be. The least is always one.
CEILINGS = {
    "profile_days": 3650,
    "shared_project_days": 3650,
    "personal_project_days": 3650,
    "episodic_days": 3650,
    "procedure_days": 3650,
    "max_days": 3650,
    "personal_cap": 1000,
    "shared_cap": 1000,
    "procedure_cap": 200,
    "proposal_cap": 200,
    "conversation_days": 365,
    "trace_days": 365,
    "recall_days": 3650,
    "summary_every": 500,
    "verbatim_turns": 100,
}


@dataclass(frozen=True)
class Policy:
    allowed_categories: Sequence[str] = ()
    consent_categories: Sequence[str] = ()  # Each fact in one waits for its person's consent.
    blocked_terms: Sequence[str] = ()
    tools: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Allowed to every agent.
    require_checked_evidence: bool = False

    profile_days: int = 365
    shared_project_days: int = 180
    personal_project_days: int = 90
    episodic_days: int = 90
    procedure_days: int = 180
    max_days: int = 730

    personal_cap: int = 50
    shared_cap: int = 200
    procedure_cap: int = 20
    proposal_cap: int = 20

    conversation_days: int = 30
    trace_days: int = 30
    recall_days: int = 365
    summary_every: int = 20
    verbatim_turns: int = 6

    def is_tighter_than(self, old: "Policy") -> bool:
        """Whether a fact that the old policy let in could fail this one."""
        return bool(
            self.is_stricter_on_categories_than(old)
            or set(self.blocked_terms) - set(old.blocked_terms)
            or tool_fields(old.tools) - tool_fields(self.tools)
            or self.max_days < old.max_days
        )

    def is_stricter_on_categories_than(self, old: "Policy") -> bool:
        return bool(
            set(old.allowed_categories) - set(self.allowed_categories)
            or set(old.consent_categories) - {*self.consent_categories, *self.allowed_categories}
            # A doubtful fact may have been approved with no question about its category.
            or set(self.consent_categories) - set(old.consent_categories)
        )


def tool_fields(tools: Mapping[str, Sequence[str]]) -> set[tuple[str, str]]:
    return {(tool, name) for tool, names in tools.items() for name in names}
