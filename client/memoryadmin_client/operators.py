"""What a provisioning service does, with an operator key."""

from memoryadmin_client.results import NewTenant, parse
from memoryadmin_client.sync_async import Awaiting, Blocking, Client, operation


class OperatorCalls(Client):
    @operation
    async def create_tenant(
        self, slug: str, *, name: str | None = None, idempotency_key: str | None = None
    ) -> NewTenant:
        """The secrets are given once. The same key gives new ones, until either has been used."""
        body = {"slug": slug, "name": name}
        created = await self.caller.call("POST", "/tenants", body, key=idempotency_key)
        return parse(NewTenant, created)


class Operator(OperatorCalls, Blocking):
    """Creates tenants, and reads no memory."""


class AsyncOperator(OperatorCalls, Awaiting):
    """`Operator`, for asyncio."""
