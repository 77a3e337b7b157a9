"""The ways in which an action or a read can fail. Each door renders them in its own way."""

from django.utils.functional import Promise


class Problem(Exception):
    def __init__(self, message: str | Promise) -> None:
        super().__init__(str(message))


class NotFound(Problem):
    """One error for what does not exist and for what the actor may not see."""


class Forbidden(Problem):
    """The actor can see it, but may not do this."""


class Unauthenticated(Problem):
    """The credential is unknown, expired or revoked."""


class Conflict(Problem):
    """The state of things does not allow it."""


class Stale(Conflict):
    """It changed after the actor read it."""


class Unavailable(Conflict):
    """It needs something that is missing for now, and can be tried again."""


class Invalid(Problem):
    def __init__(self, field: str, message: str | Promise) -> None:
        super().__init__(message)
        self.field = field
