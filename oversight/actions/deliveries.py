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
from jobs.running import free_connection, job, retry_delay
from oversight.access import feed
from oversight.actions.webhooks import MAX_WEBHOOKS
from oversight.models import Webhook

BATCH = 200
TURN = 5.0  # Seconds after which an endpoint makes way for the others.
LEASE = timedelta(minutes=1)  # Longer than any turn. After a crash, this is the delay.


def due() -> QuerySet[Webhook]:
    behind = Webhook.across_tenants.filter(position__lt=F("tenant__chain__length"))
    return behind.filter(due_at__lte=timezone.now())


# A tenant's webhooks can all hang at once, and still leave most threads to other tenants.
@job(threads=4 * MAX_WEBHOOKS, per_tenant=MAX_WEBHOOKS, lease=LEASE)
def deliver(tenant_id: UUID, webhook_id: str) -> bool:
    """One turn at one webhook's backlog."""
    webhook = due().filter(pk=webhook_id).select_related("tenant__chain").first()
    if webhook is None:
        return False
    if recovery.catch_up(webhook.tenant.chain):
        return True
    row, last = Webhook.across_tenants.filter(pk=webhook_id), webhook.tenant.chain.length
    actor = Actor.system(webhook.tenant)
    wanted = feed.events(actor, after=webhook.position, actions=webhook.actions)
    events = list(wanted.filter(sequence__lte=last)[:BATCH])
    ends_at = time.monotonic() + TURN
    for event in events:
        if failure := _send(webhook, event):
            # The endpoint's failures are on its own row, where an admin sees and can reset them.
            failures = webhook.failures + 1
            due_at = timezone.now() + retry_delay(failures)
            row.update(failures=failures, failure=failure, due_at=due_at)
            return False
        webhook.failures = 0
        is_still_ours = row.filter(position__lt=event.sequence).update(
            position=event.sequence, delivered_at=timezone.now(), failures=0, failure=""
        )
        if not is_still_ours or time.monotonic() > ends_at:
            return True
    if len(events) < BATCH:
        row.filter(position__lt=last).update(position=last)
    return len(events) == BATCH


def _send(webhook: Webhook, event: Event) -> str:
    """What went wrong, if anything did."""
    message = feed.message(event)
    body = json.dumps({"type": event.action, "timestamp": message["at"], "data": message})
    # The hash, because a restore from backup gives old sequence numbers to new events.
    message_id, now = f"evt_{event.hash[:32]}", timezone.now()
    signer = Signer(encryption.decrypt(webhook.encrypted_secret))
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signer.sign(message_id, now, body),
    }
    free_connection()
    try:
        status = outbound.send("POST", webhook.url, headers, body.encode()).status
    except outbound.Unreachable as error:
        return error.failure
    return "" if 200 <= status < 300 else str(status)
