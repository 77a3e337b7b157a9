"""Adding and removing the endpoints that follow a tenant's changes."""

import base64
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import encryption, outbound
from accounts.access import members
from accounts.actor import Actor
from accounts.errors import Conflict
from audit import chain, journal
from audit.vocabulary import Action
from jobs.sending import wake
from oversight.access import feed
from oversight.models import Webhook

MAX_WEBHOOKS = 10
# What an index of the tenant's own must hear of, to stay true.
DEFAULT_ACTIONS = (
    Action.FACT_STORED,
    Action.FACT_UPDATED,
    Action.FACT_RETIRED,
    Action.FACT_RESTORED,
    Action.FACT_ERASED,
    Action.CONVERSATION_ERASED,
    Action.MEMORY_ERASED,
    Action.PERSON_ERASED,
    Action.SCOPE_ERASED,
)


@dataclass(frozen=True)
class Added:
    webhook: Webhook
    secret: str = field(repr=False)

    @classmethod
    def of(cls, webhook: Webhook) -> "Added":
        return cls(webhook, encryption.decrypt(webhook.encrypted_secret))


def add(actor: Actor, url: str, actions: Collection[str] = DEFAULT_ACTIONS) -> Added:
    """It is sent what happens from now on."""
    outbound.require_callable("url", url)
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    with chain.writing(actor):
        if feed.webhooks(actor).count() >= MAX_WEBHOOKS:
            raise Conflict(_("There can be at most %(most)d webhooks.") % {"most": MAX_WEBHOOKS})
        webhook = Webhook(
            tenant=actor.tenant,
            url=url,
            encrypted_secret=encryption.encrypt(secret),
            actions=sorted(set(actions)),
        )
        webhook.position = _record(actor, webhook, "added")
        webhook.save()
        return Added(webhook, secret)


def retry_now(actor: Actor, webhook_id: UUID) -> None:
    """End the wait after a failure, for an endpoint that has been mended."""
    with chain.writing(actor):
        webhook = members.one(feed.webhooks(actor), pk=webhook_id)
        waiting = feed.webhooks(actor).filter(pk=webhook.pk, failures__gt=0)
        if waiting.update(due_at=timezone.now(), failures=0):
            _record(actor, webhook, "retried")
            wake("oversight.tasks.webhooks.deliver_webhooks")


def remove(actor: Actor, webhook_id: UUID) -> None:
    with chain.writing(actor):
        webhook = members.one(feed.webhooks(actor), pk=webhook_id)
        _record(actor, webhook, "removed")
        chain.outlive_restore(actor, Action.WEBHOOK_CHANGED, webhook=webhook.pk)
        webhook.delete()


def _record(actor: Actor, webhook: Webhook, reason: str) -> int:
    return chain.record(actor, Action.WEBHOOK_CHANGED, target=webhook.pk, reason=reason).sequence


@journal.replays(Action.WEBHOOK_CHANGED)
def _remove_again(tenant_id: UUID, entry: journal.Entry) -> None:
    for webhook in Webhook.across_tenants.filter(pk=entry["webhook"]):
        remove(Actor.system(webhook.tenant), webhook.pk)
