"""What an agent does, with a user token or an agent key."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from inspect import isawaitable
from typing import Any, Literal, Self, Unpack
from uuid import uuid4

from memoryadmin_client import results
from memoryadmin_client.errors import Conflict
from memoryadmin_client.messages import Messages, as_messages
from memoryadmin_client.options import (
    ContextOptions,
    FactOptions,
    RecallOptions,
    TokenOptions,
    WriteOptions,
)
from memoryadmin_client.results import Fact, Mode, Outcome, TurnRole, parse
from memoryadmin_client.sync_async import Awaiting, Blocking, Client, Pages, operation
from memoryadmin_client.transport import Caller, segment

DEFAULT_CONVERSATION = "default"


class MemoryCalls(Client):
    @operation
    async def learn(
        self, messages: Messages, *, conversation: str | None = None, scope: str | None = None
    ) -> list[Outcome]:
        """Keep an exchange as turns, and propose the lasting facts that the person stated in it.

        Messages that were sent before are passed over. With `scope`, facts about the team's work
        go there.
        """
        name = conversation or DEFAULT_CONVERSATION
        reply = await self._post_messages(name, messages, scope=scope)
        return [parse(Outcome, outcome) for outcome in reply["outcomes"]]

    @operation
    async def add_messages(self, conversation: str, messages: Messages) -> None:
        """Keep as turns the messages that were not sent before, and learn nothing from them."""
        await self._post_messages(conversation, messages, keep_only=True)

    @operation
    async def dry_run(self, text: str, **options: Unpack[FactOptions]) -> Outcome:
        """What `remember` would answer. Nothing is stored."""
        return await self._propose("/gate", {"text": text, **options})

    @operation
    async def remember(
        self, text: str, *, version: int | None = None, **options: Unpack[FactOptions]
    ) -> Outcome:
        """Propose one fact. With `version`, replace a fact only if it is still at that version."""
        return await self._propose("/facts", {"text": text, **options}, version)

    @operation
    async def recall(self, query: str = "", **options: Unpack[RecallOptions]) -> results.Recall:
        body = _question(query, options)
        return parse(results.Recall, await self.caller.call("POST", "/recall", body))

    @operation
    async def forget(self, id: str, *, version: int | None = None) -> Outcome:
        """Retire a fact. Only a person or the app can erase one."""
        return await self._retire(f"/facts/{segment(id)}", version)

    @operation
    async def context(self, query: str, **options: Unpack[ContextOptions]) -> results.Context:
        """The messages for a model's next turn, within a token budget."""
        body = _question(query, options)
        context = parse(results.Context, await self.caller.call("POST", "/context", body))
        if (conversation := options.get("conversation")) and context.revision is not None:
            self.caller.revisions.note(conversation, context.revision)
        return context

    @operation
    async def report_used(self, recall: results.Recall, fact_ids: Sequence[str]) -> None:
        if recall.id:  # A private recall leaves no record to report on.
            path = f"/recalls/{segment(recall.id)}/used"
            await self.caller.call("POST", path, {"facts": fact_ids})

    def facts(
        self,
        *,
        scope: str | None = None,
        type: str | None = None,
        topic: str | None = None,
        subject: results.Subject | None = None,
    ) -> Pages[Fact]:
        wanted = {"scope": scope, "type": type, "topic": topic, "subject": subject}
        return Pages(self.caller, Fact, "/facts", wanted)

    @operation
    async def fact(self, id: str) -> Fact:
        return parse(Fact, await self.caller.call("GET", f"/facts/{segment(id)}"))

    def history(self, id: str) -> Pages[results.Version]:
        return Pages(self.caller, results.Version, f"/facts/{segment(id)}/history", {})

    @operation
    async def proposal(self, id: str) -> results.Proposal:
        return parse(results.Proposal, await self.caller.call("GET", f"/proposals/{segment(id)}"))

    def scopes(self) -> Pages[results.OpenScope]:
        return Pages(self.caller, results.OpenScope, "/scopes", {})

    @operation
    async def propose_procedure(
        self,
        when: str,
        steps: Sequence[str],
        *,
        pitfalls: Sequence[str] = (),
        **options: Unpack[WriteOptions],
    ) -> Outcome:
        body = {"text": when, "steps": steps, "pitfalls": pitfalls, **options}
        return await self._propose("/procedures", body)

    def procedures(self, *, scope: str | None = None) -> Pages[Fact]:
        return Pages(self.caller, Fact, "/procedures", {"scope": scope})

    @operation
    async def report_procedure(self, id: str, *, success: bool) -> None:
        await self.caller.call("POST", f"/procedures/{segment(id)}/outcomes", {"success": success})

    @operation
    async def forget_procedure(self, id: str, *, version: int | None = None) -> Outcome:
        return await self._retire(f"/procedures/{segment(id)}", version)

    @operation
    async def add_turn(
        self, conversation: str, role: TurnRole, text: str, *, idempotency_key: str | None = None
    ) -> results.AddedTurn:
        path, body = f"/conversations/{segment(conversation)}/turns", {"role": role, "text": text}
        added = await self.caller.call("POST", path, body, key=idempotency_key)
        return parse(results.AddedTurn, added)

    @operation
    async def conversation(self, id: str) -> results.Conversation:
        shown = await self.caller.call("GET", f"/conversations/{segment(id)}", query={"limit": 1})
        self._note_transcript(id, shown)
        return parse(results.Conversation, shown)

    def turns(self, conversation: str, *, after: int = 0) -> Pages[results.Turn]:
        path = f"/conversations/{segment(conversation)}"
        note = partial(self._note_transcript, conversation)
        return Pages(self.caller, results.Turn, path, {"after": after}, "turns", note)

    @operation
    async def put_conversation(
        self,
        id: str,
        *,
        mode: Mode | None = None,
        state: Mapping[str, Any] | None = None,
        revision: int | None = None,
    ) -> results.Conversation:
        path, body = f"/conversations/{segment(id)}", {"mode": mode, "state": state}
        revisions = self.caller.revisions
        try:
            shown = await self.caller.call("PUT", path, body, version=revision)
        except Conflict:
            # Only an erasure calls for a revision. Until one, the last writer wins.
            if revision is not None or (read := revisions.for_state(id)) is None:
                raise
            shown = await self.caller.call("PUT", path, body, version=read)
        if state is not None:
            revisions.note(id, shown["revision"])
        return parse(results.Conversation, shown)

    @operation
    async def put_summary(
        self, conversation: str, text: str, *, through_turn: int, revision: int | None = None
    ) -> results.Conversation:
        """Raises `Conflict` if something was erased after this client last read the turns."""
        path = f"/conversations/{segment(conversation)}/summary"
        read = self.caller.revisions.for_summary(conversation)
        revision = read if revision is None else revision
        body = {"text": text, "through_turn": through_turn}
        shown = await self.caller.call("PUT", path, body, version=revision)
        return parse(results.Conversation, shown)

    @operation
    async def search_conversations(self, query: str, *, limit: int = 10) -> list[results.Turn]:
        body = {"query": query, "limit": limit}
        found = await self.caller.call("POST", "/conversation-search", body)
        return [parse(results.Turn, turn) for turn in found["results"]]

    @operation
    async def add_step(
        self,
        run: str,
        kind: Literal["tool_call", "error", "note"],
        text: str = "",
        *,
        tool: str | None = None,
        conversation: str | None = None,
    ) -> None:
        body = {"kind": kind, "text": text, "tool": tool, "conversation": conversation}
        await self.caller.call("POST", f"/runs/{segment(run)}/steps", body)

    def steps(self, run: str) -> Pages[results.Step]:
        return Pages(self.caller, results.Step, f"/runs/{segment(run)}", {}, "steps")

    @operation
    async def search_runs(self, query: str, *, limit: int = 10) -> list[results.Step]:
        found = await self.caller.call("POST", "/run-search", {"query": query, "limit": limit})
        return [parse(results.Step, step) for step in found["results"]]

    def on_behalf_of(
        self,
        subject_token: str | Callable[[], str | Awaitable[str]],
        **options: Unpack[TokenOptions],
    ) -> Self:
        """With an agent key: the memory of the person whose OpenID token this is.

        Pass a function, and it is asked for a fresh token at each renewal.
        """

        async def exchange() -> results.Token:
            given = subject_token() if callable(subject_token) else subject_token
            body = {"subject_token": await given if isawaitable(given) else given, **options}
            return parse(results.Token, await self.caller.call("POST", "/token-exchanges", body))

        return self.over(Caller(self.caller.transport, issue=exchange))

    async def _post_messages(self, conversation: str, messages: Messages, **fields: Any) -> Any:
        body = {"conversation": conversation, "messages": as_messages(messages), **fields}
        return await self.caller.call("POST", "/learn", body)

    def _note_transcript(self, conversation: str, shown: Mapping[str, Any]) -> None:
        self.caller.revisions.note(conversation, shown["revision"], of_transcript=True)

    async def _propose(
        self, path: str, fields: Mapping[str, Any], version: int | None = None
    ) -> Outcome:
        body = {"origin": "stated", "source": {"run": f"client-{uuid4()}"}, **fields}
        return parse(Outcome, await self.caller.call("POST", path, body, version=version))

    async def _retire(self, path: str, version: int | None) -> Outcome:
        reply = await self.caller.call("DELETE", path, version=version)
        return parse(Outcome, reply) if reply else Outcome("retired")


def _question(query: str, options: Mapping[str, Any]) -> dict[str, Any]:
    history = None if options.get("history") is None else as_messages(options["history"])
    return {**options, "query": query or None, "history": history}


class Memory(MemoryCalls, Blocking):
    """One agent's memory of one person, and the shared scopes that are open to both."""


class AsyncMemory(MemoryCalls, Awaiting):
    """`Memory`, for asyncio."""
