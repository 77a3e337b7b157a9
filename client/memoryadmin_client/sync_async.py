"""One definition of each call, as a plain method or a coroutine according to its client."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

import httpx

from memoryadmin_client.results import parse
from memoryadmin_client.transport import RETRIES, TIMEOUT, Caller, Transport, finish

P = ParamSpec("P")
T = TypeVar("T")


class Client:
    caller: Caller

    @classmethod
    def over(cls, caller: Caller) -> Self:
        client = cls.__new__(cls)
        client.caller = caller
        return client

    def _connect(self, transport: Transport, secret: str, *, owns_wire: bool) -> None:
        secret = secret.strip() if isinstance(secret, str) else ""
        if not (secret and secret.isascii() and secret.isprintable()):
            raise ValueError("The credential is empty, or is not the text of a key or token.")
        self.caller = Caller(transport, secret, owns_wire=owns_wire)


class Blocking(Client):
    def __init__(
        self, url: str, credential: str, *, retries: int = RETRIES, http: httpx.Client | None = None
    ) -> None:
        transport = Transport(url, http or httpx.Client(timeout=TIMEOUT), retries)
        self._connect(transport, credential, owns_wire=http is None)

    def close(self) -> None:
        finish(self.caller.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class Awaiting(Client):
    def __init__(
        self,
        url: str,
        credential: str,
        *,
        retries: int = RETRIES,
        http: httpx.AsyncClient | None = None,
    ) -> None:
        transport = Transport(url, http or httpx.AsyncClient(timeout=TIMEOUT), retries)
        self._connect(transport, credential, owns_wire=http is None)

    async def aclose(self) -> None:
        await self.caller.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()


class operation(Generic[P, T]):
    def __init__(self, method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> None:
        self.method = method

    @overload
    def __get__(self, client: None, owner: type) -> Callable[..., Any]: ...
    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        bound = self.method.__get__(client, owner)
        if not isinstance(client, Blocking):
            return bound
        return wraps(bound)(lambda *args, **kwargs: finish(bound(*args, **kwargs)))


@dataclass(frozen=True)
class Pages(Generic[T]):
    """A whole list, fetched a page at a time: use `for`, or `async for` on an async client."""

    caller: Caller
    kind: type[T]
    path: str
    query: Mapping[str, Any]
    field: str = "results"
    on_first_page: Callable[[Mapping[str, Any]], None] | None = None

    def __iter__(self) -> Iterator[T]:
        query: Mapping[str, Any] | None = self.query
        while query is not None:
            items, query = self.caller.transport.run(self._fetch(query))
            yield from items

    async def __aiter__(self) -> AsyncIterator[T]:
        query: Mapping[str, Any] | None = self.query
        while query is not None:
            items, query = await self._fetch(query)
            for item in items:
                yield item

    async def _fetch(self, query: Mapping[str, Any]) -> tuple[list[T], Mapping[str, Any] | None]:
        page = await self.caller.call("GET", self.path, query=query)
        if self.on_first_page and query is self.query:
            self.on_first_page(page)
        # Only the link's query: behind a proxy, its host may not be the one that we reach.
        following = httpx.URL(page["next"]).params if page["next"] else None
        return [parse(self.kind, item) for item in page[self.field]], following
