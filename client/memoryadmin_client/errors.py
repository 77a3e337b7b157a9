"""What can go wrong. A write that is held or refused is a result, and is not here."""

import httpx


class MemoryadminError(Exception):
    def __init__(self, detail: str, status: int | None = None) -> None:
        super().__init__(detail)
        self.status = status


class Invalid(MemoryadminError):
    """The request is malformed. The message names each field at fault."""


class Unauthenticated(MemoryadminError):
    """The credential is unknown, expired or revoked."""


class Forbidden(MemoryadminError):
    """This credential may not do this."""


class NotFound(MemoryadminError):
    """It does not exist, or this credential may not see it."""


class Conflict(MemoryadminError):
    """It changed after it was read, or its state does not allow this."""


class Unavailable(MemoryadminError):
    """No retry got an answer. A write may or may not have been carried out."""


_BY_STATUS = {
    400: Invalid,
    401: Unauthenticated,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    412: Conflict,
    413: Invalid,
    429: Unavailable,
}


def error_of(response: httpx.Response) -> MemoryadminError:
    status = response.status_code
    kind = Unavailable if response.is_server_error else _BY_STATUS.get(status, MemoryadminError)
    if response.headers.get("Content-Type") == "application/problem+json":
        return kind(response.json()["detail"], status)
    answered = f"{response.url.netloc.decode()} answered {status} {response.reason_phrase}"
    if kind is Unavailable:
        return kind(f"{answered}.", status)
    # The API's own errors are all problems. This is a proxy's answer, or another program's.
    return kind(f"{answered}, and not as the API does. Check the address and its scheme.", status)
