"""For the `openai` package: a client that recalls before each call and learns after it."""

import logging
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from threading import Lock
from typing import Any, Self, TypeVar
from uuid import uuid4

from openai import AsyncOpenAI, AsyncStream, OpenAI, Stream

from memoryadmin_client.errors import MemoryadminError
from memoryadmin_client.memory import AsyncMemory, Memory
from memoryadmin_client.messages import (
    Message,
    exchange_start,
    field,
    last_two_exchanges,
    query_and_history,
    spoken,
)
from memoryadmin_client.transport import single_attempt

logger = logging.getLogger("memoryadmin_client")

C = TypeVar("C", bound=OpenAI | AsyncOpenAI)

TIMEOUT = 5
CHATS_KEPT = 500


def with_memory(
    client: C,
    memory: Memory | AsyncMemory,
    *,
    conversation: str | None = None,
    scope: str | None = None,
    timeout: float = TIMEOUT,
) -> C:
    """A copy of the client whose chat completions and responses use this person's memory.

    With `scope`, that project is recalled from and learned into too. If the memory server fails,
    or is silent for `timeout` seconds, the call goes on without it and a warning is logged.
    """
    if isinstance(client, OpenAI) and not memory.caller.transport.is_blocking:
        raise TypeError("A blocking OpenAI client needs a `Memory`, not an `AsyncMemory`.")
    chats = _Chats(AsyncMemory.over(memory.caller), conversation, scope, timeout)
    wrapped: C = _copier(client.copy, chats)()
    return wrapped


def _copier(copy: Callable[..., Any], chats: "_Chats") -> Callable[..., Any]:
    def copy_with_memory(**options: Any) -> Any:
        client = copy(**options)
        wrap = _awaiting if isinstance(client, AsyncOpenAI) else _blocking
        for resource, kind in ((client.chat.completions, _ChatCall), (client.responses, _Response)):
            # The library's `stream` helpers call `create`.
            resource.create = wrap(resource.create, kind, chats)
            resource.parse = wrap(resource.parse, kind, chats)
        client.copy = client.with_options = _copier(client.copy, chats)
        return client

    return copy_with_memory


@dataclass(frozen=True)
class _Chat:
    conversation: str
    messages: Sequence[Message] = ()  # The latest few.


class _Chats:
    """The chats of recent calls, each under the ids and last words by which a call continues it."""

    def __init__(
        self, memory: AsyncMemory, conversation: str | None, scope: str | None, timeout: float
    ) -> None:
        self.memory, self.transport = memory, memory.caller.transport
        self.conversation, self.scope, self.timeout = conversation, scope, timeout
        self._recent: OrderedDict[object, _Chat] = OrderedDict()
        self._lock = Lock()

    def get(self, key: object) -> _Chat | None:
        return self._recent.get(key) if key else None

    def put(self, chat: _Chat, *keys: object) -> None:
        with self._lock:
            for key in filter(None, keys):
                self._recent[key] = chat
                self._recent.move_to_end(key)
            while len(self._recent) > CHATS_KEPT:
                self._recent.popitem(last=False)

    @contextmanager
    def going_on(self, without: str) -> Iterator[None]:
        try:
            with single_attempt(self.timeout):
                yield
        except MemoryadminError as error:
            logger.warning("Going on without %s: %s", without, error)


class _Call:
    """One call of a model, from the recall before it to the learning after."""

    def __init__(self, chats: _Chats, arguments: dict[str, Any]) -> None:
        self.chats, self.arguments = chats, arguments
        self.reply, self.reply_id, self.has_learned = "", None, False
        given, self.thread = self.read_request()
        # Where OpenAI keeps the history, a call holds only what is new.
        kept = chats.get(self.thread)
        self.messages = [*(kept.messages if kept else ()), *spoken(given)]
        self.start = exchange_start(self.messages)
        repeated = chats.get(_last_words(self.messages))  # After a tool call, or for another reply.
        known = kept or repeated or chats.get(_last_words(self.messages[: self.start]))
        self.is_repeat = bool(repeated)
        self.conversation = str(chats.conversation or (known.conversation if known else uuid4()))

    def read_request(self) -> tuple[Any, object]:
        """The call's messages, and the id of what it continues."""
        raise NotImplementedError

    def add_prompt(self, prompt: str) -> None:
        raise NotImplementedError

    def read_reply(self, reply: Any) -> bool:
        """Take in a reply or a part of a stream, and say whether the reply is now complete."""
        raise NotImplementedError

    async def recall(self) -> None:
        chats, (query, history) = self.chats, query_and_history(self.messages)
        if query:
            with chats.going_on(without="memory"):
                found = await chats.memory.recall(
                    query,
                    history=history,
                    conversation=self.conversation,
                    scopes=[chats.scope] if chats.scope else [],
                )
                # The list of other subjects alone is of no use to a model that cannot ask for them.
                if found.facts or found.procedures:
                    self.add_prompt(found.prompt)

    async def learn(self) -> None:
        if self.has_learned or not any(message["role"] == "user" for message in self.messages):
            return
        self.has_learned, chats = True, self.chats
        whole = [*self.messages, *spoken([("assistant", self.reply)])]
        recent = last_two_exchanges(whole)
        keys = (self.thread_after(), self.reply_id, _last_words(self.messages), _last_words(whole))
        chats.put(_Chat(self.conversation, recent), *keys)
        with chats.going_on(without="learning"):
            new = recent if self.is_repeat else whole[self.start :]
            await chats.memory.learn(new, conversation=self.conversation, scope=chats.scope)

    def thread_after(self) -> object:
        return None


class _ChatCall(_Call):
    def read_request(self) -> tuple[Any, object]:
        self.arguments["messages"] = list(self.arguments.get("messages", ()))
        return self.arguments["messages"], None

    def add_prompt(self, prompt: str) -> None:
        """Some providers take only one system message."""
        messages = self.arguments["messages"]
        if field(first := messages[0], "role") not in ("system", "developer"):
            messages.insert(0, {"role": "system", "content": prompt})
        elif isinstance(first["content"], str):
            messages[0] = {**first, "content": f"{first['content']}\n\n{prompt}"}
        else:
            part = {"type": "text", "text": prompt}
            messages[0] = {**first, "content": [*first["content"], part]}

    def read_reply(self, reply: Any) -> bool:
        for choice in field(reply, "choices") or ():
            if not choice.index:
                said = field(choice, "delta") or field(choice, "message")
                self.reply += field(said, "content") or ""
                return bool(choice.finish_reason)
        return False


class _Response(_Call):
    def read_request(self) -> tuple[Any, object]:
        given = self.arguments.get("input") or ()
        if given and not isinstance(given, str):
            given = self.arguments["input"] = list(given)
        return given, self.arguments.get("previous_response_id") or self.thread_after()

    def thread_after(self) -> object:
        named = self.arguments.get("conversation")
        return field(named, "id") or named or None

    def add_prompt(self, prompt: str) -> None:
        """OpenAI stores a conversation's input, but carries no instructions to the next call."""
        parts = (self.arguments.get("instructions"), prompt)
        self.arguments["instructions"] = "\n\n".join(filter(None, parts))

    def read_reply(self, reply: Any) -> bool:
        kind = field(reply, "type")
        if kind == "response.output_text.delta":
            self.reply += reply.delta
        response = field(reply, "response") or reply
        if (output := field(response, "output")) is not None:
            self.reply_id = response.id
            self.reply = "\n".join(said["content"] for said in spoken(output)) or self.reply
        return kind in ("response.completed", "response.incomplete", "response.failed")


def _last_words(messages: Sequence[Message]) -> int | None:
    return hash(repr(list(messages[-2:]))) if messages else None


def _blocking(create: Callable[..., Any], kind: type[_Call], chats: _Chats) -> Callable[..., Any]:
    @wraps(create)
    def create_with_memory(**arguments: Any) -> Any:
        call = kind(chats, arguments)
        chats.transport.run(call.recall())
        reply = create(**call.arguments)
        if isinstance(reply, Stream):
            return _LearningStream(reply, call)
        call.read_reply(reply)
        chats.transport.run(call.learn())
        return reply

    return create_with_memory


def _awaiting(create: Callable[..., Any], kind: type[_Call], chats: _Chats) -> Callable[..., Any]:
    @wraps(create)
    async def create_with_memory(**arguments: Any) -> Any:
        call = kind(chats, arguments)
        await chats.transport.arun(call.recall())
        reply = await create(**call.arguments)
        if isinstance(reply, AsyncStream):
            return _AsyncLearningStream(reply, call)
        call.read_reply(reply)
        await chats.transport.arun(call.learn())
        return reply

    return create_with_memory


class _StreamProxy:
    """A stream that learns as its last part arrives, or when it is closed before that."""

    def __init__(self, stream: Any, call: _Call) -> None:
        self._stream, self._call, self._transport = stream, call, call.chats.transport

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _LearningStream(_StreamProxy, Iterator[Any]):
    def __next__(self) -> Any:
        is_complete = True
        try:
            part = next(self._stream)
            is_complete = self._call.read_reply(part)
            return part
        finally:
            if is_complete:
                self._transport.run(self._call.learn())

    def close(self) -> None:
        self._stream.close()
        self._transport.run(self._call.learn())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class _AsyncLearningStream(_StreamProxy, AsyncIterator[Any]):
    async def __anext__(self) -> Any:
        is_complete = True
        try:
            part = await anext(self._stream)
            is_complete = self._call.read_reply(part)
            return part
        finally:
            if is_complete:
                await self._transport.arun(self._call.learn())

    async def close(self) -> None:
        await self._stream.close()
        await self._transport.arun(self._call.learn())

    aclose = close

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()
