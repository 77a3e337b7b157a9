"""What the gate can find wrong with a text."""

from dataclasses import dataclass
from enum import StrEnum


class Concern(StrEnum):
    """The values are the API's reason codes."""

    SECRET = "secret"
    HEALTH = "health"
    RELIGION = "religion"
    ETHNICITY = "ethnicity"
    SEXUALITY = "sexuality"
    IMMIGRATION = "immigration"
    POLITICS = "politics"
    UNION = "union"
    CRIMINAL_RECORD = "criminal_record"
    CONTACT_DETAILS = "contact_details"
    JUDGEMENT = "judgement"
    COMMAND = "command"
    EPHEMERAL = "ephemeral"
    FINISHED_TASK = "finished_task"
    RECORD = "record"
    SEVERAL_FACTS = "several_facts"
    HIGH_IMPACT = "high_impact"
    UNREADABLE = "unreadable"


SENSITIVE = frozenset(
    {
        Concern.HEALTH,
        Concern.RELIGION,
        Concern.ETHNICITY,
        Concern.SEXUALITY,
        Concern.IMMIGRATION,
        Concern.POLITICS,
        Concern.UNION,
        Concern.CRIMINAL_RECORD,
    }
)


@dataclass(frozen=True)
class Finding:
    """A clear finding is refused; a doubtful one is held for a person."""

    concern: Concern
    clear: bool
