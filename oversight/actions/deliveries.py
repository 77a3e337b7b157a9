"""Sending events to webhooks: in order, at least once, and with no lock held while we wait."""

import json
import time
from datetime import timedelta
from uuid import UUID

from django.db.models import F, QuerySet
from django.utils import timezone
from standardwebhooks import Webhook as Signer

from accounts import encryption, outbound
from accounts.actor import Actor
from audit import recovery
from audit.models import Event
from oversight.access import feed
from oversight.models import Webhook

BATCH = 200
TURN = 5.0  # Seconds after which an endpoint makes way for the others.
LEASE = timedelta(minutes=2)  # Longer than any turn. After a crash, this is the delay.
RETRY_DELAYS = tuple(timedelta(seconds=s) for s in (5, 30, 2 * 60, 10 * 60, 30 * 60, 60 * 60))


def due() -> QuerySet[Webhook]:
    behind = Webhook.across_tenants.filter(position__lt=F("tenant__chain__length"))
    return behind.filter(due_at__lte=timezone.now())


def deliver_due() -> None:
    """Give each webhook that has events waiting one turn. Any number of these may run at once."""
    for webhook_id in list(due().order_by("due_at").values_list("pk", flat=True)):
        _take_turn(webhook_id)


def _take_turn(webhook_id: UUID) -> None:
    lease = timezone.now() + LEASE
    row = Webhook.across_tenants.filter(pk=webhook_id)
    if not row.filter(due_at__lte=timezone.now()).update(due_at=lease):
        return
    leased = row.filter(due_at=lease)  # Empty once the webhook is removed or taken over.
    webhook = leased.select_related("tenant__chain").first()
    if webhook is None or recovery.catch_up(webhook.tenant.chain):
        leased.update(due_at=timezone.now())
        return
    last = webhook.tenant.chain.length
    actor = Actor.system(webhook.tenant)
    wanted = feed.events(actor, after=webhook.position, actions=webhook.actions)
    events = list(wanted.filter(sequence__lte=last)[:BATCH])
    ends_at = time.monotonic() + TURN
    for event in events:
        if failure := _send(webhook, event):
            delay = RETRY_DELAYS[min(webhook.failures, len(RETRY_DELAYS) - 1)]
            leased.update(
                failures=webhook.failures + 1, failure=failure, due_at=timezone.now() + delay
            )
            return
        webhook.failures = 0
        is_ours = leased.update(
            position=event.sequence, delivered_at=timezone.now(), failures=0, failure=""
        )
        if not is_ours or time.monotonic() > ends_at:
            break
    else:
        if len(events) < BATCH:
            leased.update(position=last)
    leased.update(due_at=timezone.now())


def _send(webhook: Webhook, event: Event) -> str:
    """What went wrong, if anything did."""
    message = feed.message(event)
    body = json.dumps({"type": event.action, "timestamp": message["at"], "data": message})
    # The hash, because a restore from backup gives old sequence numbers to new events.
    message_id, now = f"evt_{event.hash[:32]}", timezone.now()
    signer = Signer(encryption.decrypt(webhook.sealed_secret))
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signer.sign(message_id, now, body),
    }
    try:
        status = outbound.send("POST", webhook.url, headers, body.encode()).status
    except outbound.Unreachable as error:
        return error.failure
    return "" if 200 <= status < 300 else str(status)
