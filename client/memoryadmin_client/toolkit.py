"""Memory as a model meets it, in any framework: a prompt before each call, and three tools."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from uuid import uuid4

from memoryadmin_client.errors import Conflict, Invalid, NotFound
from memoryadmin_client.memory import AsyncMemory, Memory
from memoryadmin_client.options import RecallOptions, Source
from memoryadmin_client.results import Brief, Outcome
from memoryadmin_client.tools import FORGET, REMEMBER, TOOLS, checked_arguments

__all__ = ["TOOLS", "Provider", "Toolkit", "toolkit_for"]

MAX_QUERY = 32_000
MAX_TURN = 100_000
UNSENDABLE = re.compile(r"[\0\ud800-\udfff]")


class Toolkit:
    """With a `conversation`, the person's messages are kept as its turns. The server then checks
    each fact against the last of them, and its mode applies to recalling and remembering."""

    def __init__(self, memory: Memory | AsyncMemory, *, conversation: str | None = None) -> None:
        self.memory, self.conversation = AsyncMemory.over(memory.caller), conversation
        self.transport = memory.caller.transport

    def prompt(self, user_messages: Sequence[str]) -> str:
        """What is remembered that fits the last of the person's messages so far."""
        return self.transport.run(self._prompt(user_messages))

    async def aprompt(self, user_messages: Sequence[str]) -> str:
        return await self.transport.arun(self._prompt(user_messages))

    def call(self, name: str, arguments: str | Mapping[str, Any]) -> str:
        """Carry out a model's tool call. Its mistakes are answered, so that it can try again."""
        return self.transport.run(self._call(name, arguments))

    async def acall(self, name: str, arguments: str | Mapping[str, Any]) -> str:
        return await self.transport.arun(self._call(name, arguments))

    async def _prompt(self, user_messages: Sequence[str]) -> str:
        if isinstance(user_messages, str):
            user_messages = [user_messages]
        message = UNSENDABLE.sub("", user_messages[-1]).strip() if user_messages else ""
        if not message:
            return ""
        if self.conversation:
            await self._keep(str(self.conversation), message[-MAX_TURN:], user_messages)
        return (await self.memory.recall(message[-MAX_QUERY:], **self._setting())).prompt

    async def _keep(self, conversation: str, message: str, history: Sequence[str]) -> None:
        """A model is called many times for one message, which must make one turn."""
        key = hashlib.sha256(json.dumps([conversation, *history]).encode()).hexdigest()
        first = await self.memory.add_turn(conversation, "user", message, idempotency_key=key)
        if len(history) > 1:
            return
        # For an agent that passes no history, words said again later have the same key.
        with suppress(NotFound):  # It was erased, and must not be written back.
            later = self.memory.turns(conversation, after=first.turn)
            said = [turn.text async for turn in later if turn.role == "user"]
            if said and said[-1] != message:
                await self.memory.add_turn(conversation, "user", message)

    async def _call(self, name: str, arguments: str | Mapping[str, Any]) -> str:
        try:
            reply = await self._perform(name, checked_arguments(name, arguments))
        except (ValueError, Invalid, NotFound, Conflict) as mistake:
            reply = {"error": str(mistake)}
        return json.dumps(reply, ensure_ascii=False)

    async def _perform(self, name: str, given: dict[str, Any]) -> dict[str, Any]:
        if name == REMEMBER.name:
            return _told(await self.memory.remember(**given, source=await self._source()))
        if name == FORGET.name:
            return _told(await self.memory.forget(**given))
        found = await self.memory.recall(**given, **self._setting())
        return {
            "facts": [_named(fact) | {"disputed": fact.disputed} for fact in found.facts],
            "reasons": [reason.message for reason in found.reasons],
        }

    def _setting(self) -> RecallOptions:
        return {"conversation": self.conversation} if self.conversation else {}

    async def _source(self) -> Source:
        if not self.conversation:
            return {"run": f"tool-{uuid4()}"}
        last = (await self.memory.conversation(self.conversation)).turn_count
        return {"conversation": self.conversation, "turn": last}


Remembering = Memory | AsyncMemory | Toolkit
# What an adapter is given: memory itself, or a way to find it in each run's context.
Provider = Remembering | Callable[[Any], Remembering]


def toolkit_for(provider: Provider, context: Any) -> Toolkit:
    found = provider(context) if callable(provider) else provider
    return found if isinstance(found, Toolkit) else Toolkit(found)


def _told(outcome: Outcome) -> dict[str, Any]:
    told = {
        "outcome": outcome.outcome,
        "fact": outcome.fact and _named(outcome.fact),
        "reasons": [reason.message for reason in outcome.reasons],
        "conflicts": [_named(fact) for fact in outcome.conflicts],
        "evicted": [_named(fact) for fact in outcome.evicted],
    }
    return {name: value for name, value in told.items() if value}


def _named(fact: Brief) -> dict[str, Any]:
    return {"id": fact.id, "text": fact.text}
