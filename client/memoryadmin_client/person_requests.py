"""People's requests, which an app key and a compliance key can both handle."""

from collections.abc import Sequence
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from memoryadmin_client.results import NamingFact, PersonRequest, RequestKind, RequestReceipt, parse
from memoryadmin_client.sync_async import Client, Pages, operation
from memoryadmin_client.transport import segment


class RequestCalls(Client):
    @operation
    async def open_request(
        self,
        user: str,
        kind: RequestKind,
        *,
        reference: str | None = None,
        received_on: date | None = None,
    ) -> PersonRequest:
        day = received_on and received_on.strftime("%Y-%m-%d")
        body = {"user": user, "kind": kind, "reference": reference, "received_on": day}
        return parse(PersonRequest, await self.caller.call("POST", "/requests", body))

    def requests(
        self,
        *,
        user: str | None = None,
        reference: str | None = None,
        kind: RequestKind | None = None,
        state: Literal["open", "closed"] | None = None,
    ) -> Pages[PersonRequest]:
        query = {"user": user, "reference": reference, "kind": kind, "state": state}
        return Pages(self.caller, PersonRequest, "/requests", query)

    @operation
    async def request(self, id: str) -> PersonRequest:
        return parse(PersonRequest, await self.caller.call("GET", f"/requests/{segment(id)}"))

    def shared_facts_naming(self, id: str) -> Pages[NamingFact]:
        """The shared facts that seem to name the request's person. Some may be a namesake's."""
        return Pages(self.caller, NamingFact, f"/requests/{segment(id)}/shared-facts", {})

    @operation
    async def download_bundle(
        self, id: str, file: str | PathLike[str], *, shared: Sequence[str] = ()
    ) -> Path:
        """Save all that is kept about the person, with the shared facts that you chose, as JSON."""
        query = {"shared": ",".join(shared)} if shared else {}
        return await self.caller.download(f"/requests/{segment(id)}/bundle", Path(file), query)

    @operation
    async def correct_for_request(
        self, id: str, fact: str, text: str, *, version: int
    ) -> PersonRequest:
        return await self._work_on(id, "correct", fact=fact, text=text, version=version)

    @operation
    async def restrict_for_request(self, id: str) -> PersonRequest:
        return await self._work_on(id, "restrict")

    @operation
    async def erase_for_request(self, id: str, *, keep_account: bool = False) -> PersonRequest:
        """Erase the person, or only all their memory, and complete the request."""
        return await self._work_on(id, "erase", keep_account=keep_account)

    @operation
    async def extend_request(self, id: str, reason: str) -> PersonRequest:
        return await self._work_on(id, "extend", reason=reason)

    @operation
    async def close_request(
        self,
        id: str,
        outcome: Literal["completed", "refused", "withdrawn"] = "completed",
        *,
        reason: str | None = None,
    ) -> PersonRequest:
        return await self._work_on(id, "close", outcome=outcome, reason=reason)

    @operation
    async def request_receipt(self, id: str) -> RequestReceipt:
        receipt = await self.caller.call("GET", f"/requests/{segment(id)}/receipt")
        return parse(RequestReceipt, receipt)

    async def _work_on(self, id: str, step: str, **body: Any) -> PersonRequest:
        reply = await self.caller.call("POST", f"/requests/{segment(id)}/{step}", body)
        return parse(PersonRequest, reply)
