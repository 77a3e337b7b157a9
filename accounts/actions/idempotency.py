"""Making a write safe to send twice."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, TypeVar

from django.utils.translation import gettext as _

from accounts.actor import Actor
from accounts.errors import Conflict, Stale
from accounts.models import Attempt
from audit import chain
from audit.models import as_json

Result = TypeVar("Result")


def once(
    actor: Actor,
    key: str,
    request: str,
    *,
    perform: Callable[[], Result],
    ids: Callable[[Result], Any],
    again: Callable[[Any], Result],
    in_batches: bool = False,
) -> Result:
    """Call `perform` and save `ids(result)` under the key. A retry gets `again(those ids)`.

    The key belongs to the person and agent, not the token, which may be renewed between tries.

    A write `in_batches` takes the lock itself, and its key is saved after the last batch. A second
    try may therefore begin before the first has ended, and must do only what is left.
    """
    tenant = actor.tenant
    person_key = actor.person.key if actor.person else ""
    key = tenant.keyed_hash("attempt", person_key, actor.author_ids.agent, key)
    request = tenant.keyed_hash("request", key, request)
    with nullcontext() if in_batches else chain.writing(actor):
        if earlier := tenant.attempts.filter(key=key).first():
            if earlier.request != request:
                raise Conflict(_("This Idempotency-Key was already used for another request."))
            return again(earlier.result)
        try:
            result = perform()
        except Stale as error:
            stale = error  # Raised after the commit, to keep what the write noted of the change.
        else:
            attempt = Attempt(tenant=tenant, key=key, request=request, result=as_json(ids(result)))
            Attempt.across_tenants.bulk_create([attempt], ignore_conflicts=True)
            return result
    raise stale
