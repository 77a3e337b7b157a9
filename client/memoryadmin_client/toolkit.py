"""Memory as a model meets it, in any framework: a prompt before each call, and three tools."""

import json
import logging
from collections.abc import Callable, Mapping
from typing import Any
from uuid import uuid4

from memoryadmin_client.errors import Conflict, Invalid, NotFound, Unavailable
from memoryadmin_client.memory import AsyncMemory, Memory
from memoryadmin_client.messages import (
    Messages,
    exchange_start,
    last_two_exchanges,
    query_and_history,
    spoken,
)
from memoryadmin_client.options import RecallOptions, Source
from memoryadmin_client.results import Brief, Outcome
from memoryadmin_client.tools import FORGET, REMEMBER, TOOLS, checked_arguments

__all__ = ["TOOLS", "Provider", "Toolkit", "toolkit_for"]

logger = logging.getLogger("memoryadmin_client")

CITABLE_TURNS = 12  # How far back "remember that" reaches.


class Toolkit:
    """With a `conversation`, the messages are kept as its turns. The server then checks each fact
    against the person's, and the conversation's mode applies to recalling and remembering."""

    def __init__(self, memory: Memory | AsyncMemory, *, conversation: str | None = None) -> None:
        self.memory = AsyncMemory.over(memory.caller)
        self.conversation = str(conversation) if conversation else None
        self.transport = memory.caller.transport

    def prompt(self, messages: Messages) -> str:
        """What is remembered that fits the chat so far. Plain strings are the person's."""
        return self.transport.run(self._prompt(messages))

    async def aprompt(self, messages: Messages) -> str:
        return await self.transport.arun(self._prompt(messages))

    def learn(self, messages: Messages) -> list[Outcome]:
        """Learn from the chat's last exchange. An outage is logged, so that no reply is lost."""
        return self.transport.run(self._learn(messages))

    async def alearn(self, messages: Messages) -> list[Outcome]:
        return await self.transport.arun(self._learn(messages))

    def call(self, name: str, arguments: str | Mapping[str, Any]) -> str:
        """Carry out a model's tool call. Its mistakes are answered, so that it can try again."""
        return self.transport.run(self._call(name, arguments))

    async def acall(self, name: str, arguments: str | Mapping[str, Any]) -> str:
        return await self.transport.arun(self._call(name, arguments))

    async def _prompt(self, messages: Messages) -> str:
        said = spoken(messages)
        query, history = query_and_history(said)
        if not query:
            return ""
        if self.conversation:
            await self.memory.add_messages(self.conversation, last_two_exchanges(said))
        setting = self._setting()
        if history:  # Otherwise the server goes by the conversation's turns.
            setting["history"] = history
        return (await self.memory.recall(query, **setting)).prompt

    async def _learn(self, messages: Messages) -> list[Outcome]:
        said = spoken(messages)
        try:
            new = said[exchange_start(said) :]
            return await self.memory.learn(new, conversation=self.conversation)
        except Unavailable as error:
            logger.warning("Going on without learning: %s", error)
            return []

    async def _call(self, name: str, arguments: str | Mapping[str, Any]) -> str:
        try:
            reply = await self._perform(name, checked_arguments(name, arguments))
        except (ValueError, Invalid, NotFound, Conflict) as mistake:
            reply = {"error": str(mistake)}
        return json.dumps(reply, ensure_ascii=False)

    async def _perform(self, name: str, given: dict[str, Any]) -> dict[str, Any]:
        if name == REMEMBER.name:
            return _told(await self.memory.remember(**given, source=await self._source(given)))
        if name == FORGET.name:
            return _told(await self.memory.forget(**given))
        found = await self.memory.recall(**given, **self._setting())
        return {
            "facts": [_named(fact) | {"disputed": fact.disputed} for fact in found.facts],
            "reasons": [reason.message for reason in found.reasons],
            "subjects_left_out": found.subjects_left_out,
        }

    def _setting(self) -> RecallOptions:
        return {"conversation": self.conversation} if self.conversation else {}

    async def _source(self, fact: dict[str, Any]) -> Source:
        """The latest of the person's recent turns that shows the fact, as the gate judges it."""
        if not self.conversation:
            return {"run": f"tool-{uuid4()}"}
        last = (await self.memory.conversation(self.conversation)).turn_count
        recent = self.memory.turns(self.conversation, after=max(last - CITABLE_TURNS, 0))
        numbers = [turn.turn async for turn in recent if turn.role == "user"] or [last]
        sources = [Source(conversation=self.conversation, turn=n) for n in reversed(numbers)]
        in_doubt = []
        for source in sources if len(sources) > 1 else ():
            trial = await self.memory.dry_run(**fact, source=source)
            if not {"unsupported", "unchecked"} & {reason.code for reason in trial.reasons}:
                return source
            if trial.outcome == "held":
                in_doubt.append(source)
        return (in_doubt or sources)[0]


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
