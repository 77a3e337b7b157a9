"""Requests, retries and tokens, written once as coroutines.

Only a `Transport` waits. The blocking one never suspends, so `finish` can run any coroutine that is
built on it to its end, with no event loop.
"""

import asyncio
import json
import os
import random
import tempfile
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping
from contextlib import aclosing, closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import IO, Any, TypeVar
from urllib.parse import quote
from uuid import UUID, uuid4

import httpx

from memoryadmin_client.errors import Unavailable, error_of
from memoryadmin_client.results import Token
from memoryadmin_client.revisions import Revisions

T = TypeVar("T")

API = "/api/v1"
TIMEOUT = 30
RETRIES = 3
RETRIED_STATUSES = (429, 500, 502, 503, 504)
FIRST_WAIT = 0.25
LONGEST_WAIT = 60
NO_CONTENT = 204
REFUSED = 422
CLOCK_SLACK = timedelta(seconds=10)

_single_attempt: ContextVar[float | None] = ContextVar("single_attempt", default=None)


@contextmanager
def single_attempt(timeout: float) -> Iterator[None]:
    """Send each request once, with this timeout, because a person is waiting."""
    token = _single_attempt.set(timeout)
    try:
        yield
    finally:
        _single_attempt.reset(token)


class Transport:
    def __init__(self, url: str, http: httpx.Client | httpx.AsyncClient, retries: int) -> None:
        if not (isinstance(url, str) and httpx.URL(url.strip()).scheme in ("http", "https")):
            raise ValueError("The server's address starts with http:// or https://.")
        self.root = url.strip().rstrip("/").removesuffix(API) + API
        self.http, self.retries = http, retries

    @property
    def is_blocking(self) -> bool:
        return isinstance(self.http, httpx.Client)

    async def send(
        self, method: str, path: str, *, stream: bool = False, **options: Any
    ) -> httpx.Response:
        """The server's answer, asked for again while the fault may pass."""
        retries = self.retries
        if timeout := _single_attempt.get():
            retries, options["timeout"] = 0, timeout
        request = self.http.build_request(method, self.root + path, **options)
        attempt = 0
        while True:
            wait = FIRST_WAIT * 2**attempt * random.uniform(0.5, 1)
            try:
                response = await self._send_once(request, stream)
            except httpx.TransportError as error:
                if attempt >= retries:
                    raise Unavailable(f"No answer from {self.root}: {error!r}") from error
            else:
                if response.status_code not in RETRIED_STATUSES or attempt >= retries:
                    return response
                wait = max(wait, _retry_after(response))
                if wait > LONGEST_WAIT:
                    return response
            await self.sleep(wait)
            attempt += 1

    async def save(self, path: str, file: IO[bytes], **options: Any) -> None:
        """Write a reply to a file as it arrives."""
        response = await self.send("GET", path, stream=True, **options)
        if not response.is_success:
            raise error_of(response)
        try:
            if self.is_blocking:
                with closing(response):
                    file.writelines(response.iter_bytes())
            else:
                async with aclosing(response):
                    async for chunk in response.aiter_bytes():
                        file.write(chunk)
        except httpx.TransportError as error:
            raise Unavailable(f"The download from {self.root} was cut short: {error!r}") from error

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Do work on this transport for a caller that cannot await."""
        if not self.is_blocking:
            work.close()
            raise TypeError("An async client needs `await` or `async for`.")
        return finish(work)

    async def arun(self, work: Coroutine[Any, Any, T]) -> T:
        """Do work on this transport without blocking the event loop."""
        return await (asyncio.to_thread(finish, work) if self.is_blocking else work)

    async def close(self) -> None:
        if isinstance(self.http, httpx.Client):
            self.http.close()
        else:
            await self.http.aclose()

    async def _send_once(self, request: httpx.Request, stream: bool) -> httpx.Response:
        """With `stream`, the body of a success is left unread."""
        if isinstance(self.http, httpx.Client):
            response = self.http.send(request, stream=stream)
            if not response.is_success:
                response.read()
        else:
            response = await self.http.send(request, stream=stream)
            if not response.is_success:
                await response.aread()
        return response

    async def sleep(self, seconds: float) -> None:
        if self.is_blocking:
            time.sleep(seconds)
        else:
            await asyncio.sleep(seconds)


@dataclass(eq=False, repr=False)
class Caller:
    """A credential on a transport: a fixed secret, or tokens from `issue`."""

    transport: Transport
    secret: str = ""
    issue: Callable[[], Awaitable[Token]] | None = None
    expires_at: datetime | None = None
    owns_wire: bool = False
    revisions: Revisions = field(default_factory=Revisions)

    async def call(
        self,
        method: str,
        path: str,
        body: Mapping[str, Any] | None = None,
        *,
        query: Mapping[str, Any] | None = None,
        version: int | None = None,
        key: str | None = None,
    ) -> Any:
        headers = {} if version is None else {"If-Match": f'"{version}"'}
        if method != "GET":
            headers |= {"Content-Type": "application/json", "Idempotency-Key": key or uuid4().hex}
        content = None if body is None else json.dumps(body, default=as_json)
        params = {name: value for name, value in (query or {}).items() if value is not None}

        async def send() -> httpx.Response:
            signed = headers | {"Authorization": f"Bearer {self.secret}"}
            return await self.transport.send(
                method, path, headers=signed, content=content, params=params
            )

        if not self.secret:
            await self._renew()
        sent_expires_at = self.expires_at
        response = await send()
        if _shows_expiry(response, sent_expires_at):
            await self._renew()
            response = await send()
        return _reply(response)

    async def download(self, path: str, file: Path, query: Mapping[str, Any]) -> Path:
        """Save a reply as a file that only its owner can read, and that is whole or not there."""
        headers = {"Authorization": f"Bearer {self.secret}"}
        descriptor, partial = tempfile.mkstemp(".part", file.name, file.parent)
        try:
            with os.fdopen(descriptor, "wb") as output:
                await self.transport.save(path, output, headers=headers, params=query)
            return Path(partial).replace(file)
        finally:
            Path(partial).unlink(missing_ok=True)

    async def close(self) -> None:
        if self.owns_wire:
            await self.transport.close()

    async def _renew(self) -> None:
        assert self.issue
        issued = await self.issue()
        self.secret, self.expires_at = issued.token, issued.expires_at


def finish(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as done:
        result: T = done.value
        return result
    coroutine.close()
    raise RuntimeError("A blocking client cannot wait for a coroutine.")


def segment(name: object) -> str:
    """A name as one part of a path, so that it can never lead to another route."""
    if not isinstance(name, str | int | UUID):
        raise ValueError(f"Give a name or an id, not a {type(name).__name__}.")
    text = str(name)
    if text in ("", ".", "..") or "/" in text:
        raise ValueError(f"{text!r} cannot be part of an address: it is empty, dots or has a /.")
    return quote(text, safe="")


def _reply(response: httpx.Response) -> Any:
    if response.status_code == NO_CONTENT:
        return None
    is_json = response.headers.get("Content-Type", "").startswith("application/json")
    if is_json and (response.is_success or response.status_code == REFUSED):
        return response.json()
    raise error_of(response)


def _shows_expiry(response: httpx.Response, expires_at: datetime | None) -> bool:
    """A token that ends early was revoked, or its person erased. Renewing would undo that."""
    if response.status_code != 401 or expires_at is None:
        return False
    return _server_time(response) + CLOCK_SLACK >= expires_at


def _server_time(response: httpx.Response) -> datetime:
    date = response.headers.get("Date")
    return parsedate_to_datetime(date) if date else datetime.now(UTC)


def _retry_after(response: httpx.Response) -> float:
    value = response.headers.get("Retry-After", "0")
    if value.isdecimal():
        return int(value)
    try:
        return (parsedate_to_datetime(value) - _server_time(response)).total_seconds()
    except (TypeError, ValueError):
        return 0


def as_json(value: object) -> str:
    if isinstance(value, UUID):
        return str(value)
    if not isinstance(value, datetime):
        raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
    if value.tzinfo is None:
        raise ValueError("Give the time a time zone, so that it means the same on the server.")
    return value.isoformat()
