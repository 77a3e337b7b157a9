"""LangGraph's store, over governed memory."""

from collections.abc import Callable, Iterable
from typing import Any

from langgraph.runtime import get_runtime
from langgraph.store.base import (
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
)

from memoryadmin_client.errors import MemoryadminError
from memoryadmin_client.memory import AsyncMemory, Memory
from memoryadmin_client.results import Fact, Outcome

MAX_RECALLED = 50
HIDING = ("memory_off", "agent_stopped", "paused", "mode")  # Why kept facts may be out of sight.


class NotApplied(MemoryadminError):
    """A `put` or `delete` did not take effect. They return nothing, so they have to raise."""

    def __init__(self, outcome: Outcome) -> None:
        reasons = " ".join(reason.message for reason in outcome.reasons)
        super().__init__(f"{outcome.outcome}: {reasons}")
        self.outcome = outcome


class MemoryStore(BaseStore):
    """A namespace is `(scope,)`, a key is a fact's topic or else its id, a value is `{"text": …}`.

    The person comes from the credential, so a namespace never names one. For a graph that serves
    many people, pass a function that finds their memory in each run's context.
    """

    def __init__(
        self, memory: Memory | AsyncMemory | Callable[[Any], Memory | AsyncMemory]
    ) -> None:
        self.memory = memory

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        memory = self._current()
        return memory.caller.transport.run(_Operations(memory).batch(ops))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        memory = self._current()
        return await memory.caller.transport.arun(_Operations(memory).batch(ops))

    def _current(self) -> AsyncMemory:
        found = self.memory(get_runtime().context) if callable(self.memory) else self.memory
        return AsyncMemory.over(found.caller)


class _Operations:
    """The store's operations, on one person's memory."""

    def __init__(self, memory: AsyncMemory) -> None:
        self.memory = memory

    async def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [await self._perform(op) for op in ops]

    async def _perform(self, op: Op) -> Result:
        match op:
            case GetOp():
                fact = await self._find(op.namespace, op.key)
                return Item(**_item(fact)) if fact else None
            case SearchOp():
                return await self._search(op)
            case ListNamespacesOp():
                return await self._namespaces(op)
        await (self._delete(op) if op.value is None else self._put(op, dict(op.value)))
        return None

    async def _put(self, op: PutOp, value: dict[str, Any]) -> None:
        if "text" not in value or value.keys() & {"scope", "topic"}:
            raise ValueError('A value is {"text": "One fact."}, with no scope or topic of its own.')
        standing = await self._find(op.namespace, op.key)
        value |= {"replaces": standing.id} if standing else {"topic": op.key}
        outcome = await self.memory.remember(scope=op.namespace[0], **value)
        if not outcome:
            raise NotApplied(outcome)
        if outcome.fact and (kept_as := _key(outcome.fact)) != op.key:
            raise ValueError(f"The fact is kept under {kept_as!r}, not under {op.key!r}.")

    async def _delete(self, op: PutOp) -> None:
        if fact := await self._find(op.namespace, op.key):
            if not (outcome := await self.memory.forget(fact.id)):
                raise NotApplied(outcome)
        elif not await self._facts(None):
            reasons = (await self.memory.recall(all=True)).reasons
            if any(reason.code in HIDING for reason in reasons):
                raise NotApplied(Outcome("refused", reasons))

    async def _find(self, namespace: tuple[str, ...], key: str) -> Fact | None:
        facts = await self._facts(await self._scope(namespace))
        return next((fact for fact in facts if _key(fact) == key), None)

    async def _search(self, op: SearchOp) -> list[SearchItem]:
        scope = await self._scope(op.namespace_prefix) if op.namespace_prefix else None
        facts = await self._facts(scope)
        if op.query:
            by_id, scopes = {fact.id: fact for fact in facts}, sorted({f.scope for f in facts})
            found = await self.memory.recall(op.query, scopes=scopes, limit=MAX_RECALLED)
            facts = [by_id[fact.id] for fact in found.facts if fact.id in by_id]
        wanted = op.filter or {}
        if wanted.keys() - {"text", "type"} or not all(isinstance(v, str) for v in wanted.values()):
            raise ValueError("A filter gives an exact `text` or `type`.")
        items = [SearchItem(**_item(fact)) for fact in facts]
        matching = [item for item in items if wanted.items() <= item.value.items()]
        return matching[op.offset : op.offset + op.limit]

    async def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        paths = [tuple(condition.path) for condition in op.match_conditions or ()]
        found: list[tuple[str, ...]] = [
            (name,)
            for name in sorted(await self._scope_names())
            if all(path in ((), ("*",), (name,)) for path in paths)
        ]
        return found[op.offset : op.offset + op.limit]

    async def _scope(self, namespace: tuple[str, ...]) -> str:
        names = await self._scope_names()
        if len(namespace) != 1 or namespace[0] not in names:
            raise InvalidNamespaceError(f"The namespaces are: {[(name,) for name in names]}.")
        return namespace[0]

    async def _scope_names(self) -> list[str]:
        return [scope.name async for scope in self.memory.scopes()]

    async def _facts(self, scope: str | None) -> list[Fact]:
        return [fact async for fact in self.memory.facts(scope=scope)]


def _key(fact: Fact) -> str:
    return fact.topic or fact.id


def _item(fact: Fact) -> dict[str, Any]:
    return {
        "namespace": (fact.scope,),
        "key": _key(fact),
        "value": {"text": fact.text, "type": fact.type},
        "created_at": fact.created_at,
        "updated_at": fact.confirmed_at,
    }
