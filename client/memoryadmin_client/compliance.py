"""What a script does for compliance staff, with a compliance key."""

from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Literal, Unpack

from memoryadmin_client.options import ExportOptions, HistoryOptions
from memoryadmin_client.person_requests import RequestCalls
from memoryadmin_client.results import Export, HistoryEntry, Hold, parse
from memoryadmin_client.sync_async import Awaiting, Blocking, Pages, operation
from memoryadmin_client.transport import as_json, segment

POLL_SECONDS = 1


class ComplianceCalls(RequestCalls):
    @operation
    async def place_hold(
        self,
        reason: str,
        *,
        user: str | None = None,
        scope: str | None = None,
        erasure: str | None = None,
    ) -> Hold:
        """An erased scope whose copy is still kept is named by `erasure`, its receipt's id."""
        body = {"reason": reason, "user": user, "scope": scope, "erasure": erasure}
        return parse(Hold, await self.caller.call("POST", "/holds", body))

    def holds(
        self, *, user: str | None = None, state: Literal["in_force", "released"] | None = None
    ) -> Pages[Hold]:
        return Pages(self.caller, Hold, "/holds", {"user": user, "state": state})

    @operation
    async def release_hold(self, id: str, reason: str) -> Hold:
        path = f"/holds/{segment(id)}/release"
        return parse(Hold, await self.caller.call("POST", path, {"reason": reason}))

    def history(self, reason: str, **options: Unpack[HistoryOptions]) -> Pages[HistoryEntry]:
        """The events that match, newest first."""
        query = {k: as_json(v) if isinstance(v, datetime) else v for k, v in options.items()}
        return Pages(self.caller, HistoryEntry, "/history", {"reason": reason, **query})

    @operation
    async def start_export(self, reason: str, **options: Unpack[ExportOptions]) -> Export:
        body = {"reason": reason, **options}
        return parse(Export, await self.caller.call("POST", "/exports", body))

    def exports(self) -> Pages[Export]:
        return Pages(self.caller, Export, "/exports", {})

    @operation
    async def export(self, id: str) -> Export:
        return await self._export(id)

    @operation
    async def download_export(
        self, id: str, file: str | PathLike[str], *, wait: int = 3600
    ) -> Path:
        """Wait up to `wait` seconds for an export, and save it. With no file, raise `Conflict`."""
        for _ in range(wait // POLL_SECONDS):
            if (await self._export(id)).status not in ("waiting", "writing"):
                break
            await self.caller.transport.sleep(POLL_SECONDS)
        return await self.caller.download(f"/exports/{segment(id)}/download", Path(file), {})

    @operation
    async def remove_export(self, id: str) -> None:
        await self.caller.call("DELETE", f"/exports/{segment(id)}")

    async def _export(self, id: str) -> Export:
        return parse(Export, await self.caller.call("GET", f"/exports/{segment(id)}"))


class Compliance(ComplianceCalls, Blocking):
    """A script that acts for the member of compliance staff who made its key."""


class AsyncCompliance(ComplianceCalls, Awaiting):
    """`Compliance`, for asyncio."""
