"""What the tenant's backend does, with an app key. Never hand one of these to a model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal, Unpack
from urllib.parse import quote

from memoryadmin_client import results
from memoryadmin_client.memory import AsyncMemory, Memory
from memoryadmin_client.options import (
    AgentOptions,
    ErasureOptions,
    ProviderOptions,
    Role,
    ScopeOptions,
    TokenOptions,
)
from memoryadmin_client.person_requests import RequestCalls
from memoryadmin_client.results import Outcome, Proposal, Provider, Receipt, Token, Webhook, parse
from memoryadmin_client.sync_async import Awaiting, Blocking, Pages, operation
from memoryadmin_client.transport import Caller, segment


class AppCalls(RequestCalls):
    @operation
    async def put_agent(self, name: str, **options: Unpack[AgentOptions]) -> results.Agent:
        shown = await self.caller.call("PUT", f"/agents/{segment(name)}", options)
        return parse(results.Agent, shown)

    def agents(self) -> Pages[results.Agent]:
        return Pages(self.caller, results.Agent, "/agents", {})

    def people(
        self,
        *,
        user: str | None = None,
        id: str | None = None,
        state: Literal["active", "deactivated"] | None = None,
        scope: str | None = None,
    ) -> Pages[results.Person]:
        """`id` is how events name a person. With `scope`, its members, each with their `role`."""
        query = {"user": user, "id": id, "state": state, "scope": scope}
        return Pages(self.caller, results.Person, "/people", query)

    @operation
    async def deactivate(self, user: str) -> results.Person:
        """End a person's access, with their tokens and sessions. Their memory stays."""
        reply = await self.caller.call("POST", "/people/deactivate", {"user": user})
        return parse(results.Person, reply)

    @operation
    async def reactivate(self, user: str) -> results.Person:
        reply = await self.caller.call("POST", "/people/reactivate", {"user": user})
        return parse(results.Person, reply)

    @operation
    async def agent_key(self, agent: str, *, name: str | None = None) -> results.Key:
        issued = await self.caller.call("POST", f"/agents/{segment(agent)}/keys", {"name": name})
        return parse(results.Key, issued)

    @operation
    async def token(self, user: str, agent: str, **options: Unpack[TokenOptions]) -> Token:
        """A short-lived token, for an agent that runs elsewhere."""
        return await self._issue({"user": user, "agent": agent, **options})

    @operation
    async def revoke(self, credential_id: str) -> None:
        await self.caller.call("DELETE", f"/credentials/{segment(credential_id)}")

    @operation
    async def portal_link(
        self,
        user: str,
        *,
        name: str | None = None,
        locale: str | None = None,
        next: str | None = None,
    ) -> str:
        """A link that opens the person's own pages, once, within five minutes.

        `locale` is a language such as "de", and `next` a page such as "/portal/waiting".
        """
        body = {"user": user, "name": name, "locale": locale, "next": next}
        link = await self.caller.call("POST", "/portal-links", body)
        return str(link["url"])

    @operation
    async def put_scope(
        self,
        name: str,
        kind: Literal["project", "group", "tenant"],
        *,
        members: Mapping[str, Role] | None = None,
        agents: Mapping[str, Role] | None = None,
        **options: Unpack[ScopeOptions],
    ) -> None:
        """Members or agents that are given replace the scope's. Those left out are kept."""
        lists = {"members": _grants("user", members), "agents": _grants("agent", agents)}
        await self.caller.call("PUT", _scope_path(name), {"kind": kind, **lists, **options})

    @operation
    async def change_members(
        self, scope: str, *, add: Mapping[str, Role] | None = None, remove: Sequence[str] = ()
    ) -> results.MemberCounts:
        """Change only the members who are named."""
        body = {"add": _grants("user", add), "remove": remove}
        reply = await self.caller.call("PATCH", f"{_scope_path(scope)}/members", body)
        return parse(results.MemberCounts, reply)

    @operation
    async def erase_scope(self, name: str) -> Receipt:
        return parse(Receipt, await self.caller.call("DELETE", _scope_path(name)))

    @operation
    async def policy(self) -> dict[str, Any]:
        return dict(await self.caller.call("GET", "/policy"))

    @operation
    async def set_policy(self, /, **settings: Any) -> dict[str, Any]:
        return dict(await self.caller.call("PUT", "/policy", settings))

    def proposals(self, user: str, *, locale: str | None = None) -> Pages[Proposal]:
        """What is waiting for this person's decision, asked in the language `locale`."""
        return Pages(self.caller, Proposal, "/proposals", {"user": user, "locale": locale})

    def waiting(self, *, id: str | None = None) -> Pages[results.QueuedProposal]:
        """Everyone's waiting proposals, or the `target` of an event, with who can decide each."""
        return Pages(self.caller, results.QueuedProposal, "/proposals", {"id": id})

    @operation
    async def approve(
        self, proposal: Proposal, user: str, *, keep_both: bool = False, consent: bool = False
    ) -> Outcome:
        """Pass on a person's approval of the version that they were shown.

        Pass `consent` only if they agreed to a question that named its `consent_categories`.
        """
        return await self._decide(
            proposal, user=user, decision="approve", keep_both=keep_both, consent=consent
        )

    def consents(self, user: str) -> Pages[results.Consent]:
        return Pages(self.caller, results.Consent, "/consents", {"user": user})

    @operation
    async def withdraw_consent(self, user: str, category: str) -> Receipt:
        """Erase the facts in this category that the person agreed to."""
        body = {"user": user, "category": category}
        return parse(Receipt, await self.caller.call("POST", "/consents/withdraw", body))

    @operation
    async def reject(self, proposal: Proposal, user: str) -> Outcome:
        outcome = await self._decide(proposal, user=user, decision="reject")
        return replace(outcome, outcome="rejected") if outcome else outcome

    @operation
    async def pause(
        self,
        user: str,
        mode: Literal["read_only", "private"],
        *,
        agent: str | None = None,
        until: datetime | None = None,
    ) -> results.Pause:
        body = {"user": user, "mode": mode, "agent": agent, "until": until}
        return parse(results.Pause, await self.caller.call("POST", "/pauses", body))

    def pauses(self, user: str) -> Pages[results.Pause]:
        return Pages(self.caller, results.Pause, "/pauses", {"user": user})

    @operation
    async def resume(self, pause_id: str) -> None:
        await self.caller.call("DELETE", f"/pauses/{segment(pause_id)}")

    @operation
    async def erase(self, user: str, **options: Unpack[ErasureOptions]) -> Receipt:
        """Erase a person, or only the fact, agent's memory or conversation that is named."""
        return parse(
            Receipt, await self.caller.call("POST", "/erasures", {"user": user, **options})
        )

    @operation
    async def receipt(self, id: str) -> Receipt:
        return parse(Receipt, await self.caller.call("GET", f"/erasures/{segment(id)}"))

    def events(
        self, *, after: int = 0, actions: Sequence[str] = (), user: str | None = None
    ) -> Pages[results.Event]:
        """The change feed, oldest first, after the event with that `sequence`."""
        query = {"after": after, "action": ",".join(actions) or None, "user": user}
        return Pages(self.caller, results.Event, "/events", query)

    @operation
    async def add_webhook(self, url: str, *, actions: Sequence[str] | None = None) -> Webhook:
        body = {"url": url, "actions": actions}
        return parse(Webhook, await self.caller.call("POST", "/webhooks", body))

    def webhooks(self) -> Pages[Webhook]:
        return Pages(self.caller, Webhook, "/webhooks", {})

    @operation
    async def retry_webhook(self, id: str) -> None:
        await self.caller.call("POST", f"/webhooks/{segment(id)}/retry")

    @operation
    async def remove_webhook(self, id: str) -> None:
        await self.caller.call("DELETE", f"/webhooks/{segment(id)}")

    @operation
    async def provider(self) -> Provider:
        """The tenant's OpenID provider. With none, it raises `NotFound`."""
        return parse(Provider, await self.caller.call("GET", "/provider"))

    @operation
    async def set_provider(
        self, issuer: str, client_id: str, **options: Unpack[ProviderOptions]
    ) -> Provider:
        body = {"issuer": issuer, "client_id": client_id, **options}
        return parse(Provider, await self.caller.call("PUT", "/provider", body))

    @operation
    async def remove_provider(self) -> None:
        await self.caller.call("DELETE", "/provider")

    def _vouching_for(self, user: str, agent: str, options: TokenOptions) -> Caller:
        wanted = {"user": user, "agent": agent, **options}
        return Caller(self.caller.transport, issue=lambda: self._issue(wanted))

    async def _issue(self, wanted: Mapping[str, Any]) -> Token:
        return parse(Token, await self.caller.call("POST", "/tokens", wanted))

    async def _decide(self, proposal: Proposal, **fields: Any) -> Outcome:
        path, body = f"/proposals/{segment(proposal.id)}/decision", {"version": proposal.version}
        return parse(Outcome, await self.caller.call("POST", path, body | fields))


class App(AppCalls, Blocking):
    """A tenant's backend."""

    def memory(self, user: str, agent: str, **options: Unpack[TokenOptions]) -> Memory:
        """An agent's memory of a person. Its token is fetched and renewed as needed."""
        return Memory.over(self._vouching_for(user, agent, options))


class AsyncApp(AppCalls, Awaiting):
    """`App`, for asyncio."""

    def memory(self, user: str, agent: str, **options: Unpack[TokenOptions]) -> AsyncMemory:
        return AsyncMemory.over(self._vouching_for(user, agent, options))


def _grants(key: str, roles: Mapping[str, Role] | None) -> list[dict[str, str]] | None:
    return None if roles is None else [{key: name, "role": role} for name, role in roles.items()]


def _scope_path(name: str) -> str:
    """A scope's name, alone among names, may hold a slash."""
    return f"/scopes/{quote(name, safe='').replace('.', '%2E')}"
