"""The table of every route against every role. Each module here lists one door's `ROUTES`."""

from collections.abc import Callable
from dataclasses import dataclass, field

CREDENTIALS = frozenset({"app_key", "user_token", "agent_key", "compliance_key"})
AGENTS = frozenset({"user_token", "agent_key"})
APP = frozenset({"app_key"})
# `owner` is ana and `reviewer` is rita, both by portal link, as is `teammate`. The rest are logins.
PEOPLE = frozenset({"owner", "teammate", "reviewer", "admin", "compliance"})
EVERYONE = CREDENTIALS | PEOPLE | {"anonymous", "operator"}


@dataclass(frozen=True)
class Route:
    """Who gets through. All others must be turned away, as must another tenant from our objects."""

    name: str
    method: str
    allowed: frozenset[str] | set[str]
    args: Callable = lambda scene: []
    body: Callable = lambda scene: {}
    query: str = field(default="")
