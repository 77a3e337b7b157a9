"""Where a pause is enforced. Every action and read asks `allowance` what is allowed now.

    if not allowance(actor).learns:
        ...

It takes the strictest of a person's pause, a stopped agent, an agent whose memory is off, and the
modes of the token, the conversation and the turn.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from accounts.actor import Actor


class Mode(TextChoices):
    """From the most permissive to the strictest."""

    NORMAL = "normal", _("Normal")
    READ_ONLY = "read_only", _("Not learning")
    OFF = "off", _("Memory off")
    PRIVATE = "private", _("Private")


PAUSE_MODES = (Mode.READ_ONLY, Mode.PRIVATE)
_STRICTNESS = {mode: rank for rank, mode in enumerate(Mode)}


class Limit(StrEnum):
    """What makes the mode stricter than normal."""

    AGENT_STOPPED = "agent_stopped"
    MEMORY_OFF = "memory_off"
    PAUSED = "paused"
    MODE = "mode"


@dataclass(frozen=True)
class Allowance:
    mode: Mode
    limit: Limit

    @property
    def learns(self) -> bool:
        """Whether facts may be written."""
        return self.mode == Mode.NORMAL

    @property
    def recalls(self) -> bool:
        """Whether an agent may read facts."""
        return self.mode in (Mode.NORMAL, Mode.READ_ONLY)

    @property
    def keeps(self) -> bool:
        """Whether turns and traces are kept."""
        return self.mode != Mode.PRIVATE


def allowance(actor: "Actor", *modes: str) -> Allowance:
    """The strictest of the actor's own limits and the modes of a conversation or turn."""
    limits = [Allowance(actor.paused, Limit.PAUSED)]
    if agent := actor.agent:
        if agent.stopped_at:
            limits.append(Allowance(Mode.PRIVATE, Limit.AGENT_STOPPED))
        if not agent.memory:
            limits.append(Allowance(Mode.OFF, Limit.MEMORY_OFF))
    limits += [Allowance(Mode(mode), Limit.MODE) for mode in (actor.mode, *modes)]
    return max(limits, key=lambda limit: _STRICTNESS[limit.mode])
