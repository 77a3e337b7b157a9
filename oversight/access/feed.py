"""The change feed: a tenant's events in order, for its own systems to follow."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.actor import Actor
from accounts.errors import Invalid
from audit.models import Chain, Event
from oversight.models import Webhook


def events(
    actor: Actor,
    *,
    after: int = 0,
    actions: Collection[str] = (),
    user: str | None = None,
    target: UUID | None = None,
) -> QuerySet[Event]:
    actor.require_admin()
    if after > (last := last_sequence(actor)):
        raise Invalid("after", _("The last event is number %(last)d.") % {"last": last})
    found = Event.objects.filter(chain=actor.tenant.pk, sequence__gt=after).order_by("sequence")
    if actions:
        found = found.filter(action__in=actions)
    if user is not None:
        found = found.filter(subject__in=actor.tenant.people.filter(external_id=user).values("pk"))
    if target:
        found = found.filter(target=target)
    return found


def last_sequence(actor: Actor) -> int:
    return Chain.objects.get(pk=actor.tenant.pk).length


def message(event: Event) -> dict[str, Any]:
    """An event as the feed and webhooks give it. It holds ids and codes, as the chain does."""
    return event.body() | {"hash": event.hash}


def webhooks(actor: Actor) -> QuerySet[Webhook]:
    actor.require_admin()
    return actor.tenant.webhooks.order_by("created_at")
