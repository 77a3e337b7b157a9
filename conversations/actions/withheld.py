"""Keeping through a restore the hashes of messages that must not be learned from again.

A restore loses the hashes made after the backup. An app that then resent its history would make
new turns of what was erased, stopped, rejected or said in a pause.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from accounts.actor import Actor
from accounts.models import Person, Tenant
from audit import chain
from audit.journal import Entry, replays
from conversations.models import Fingerprint

MESSAGES_WITHHELD = "messages.withheld"  # A kind of journal entry.
_COLUMNS = ("created_at", "number", "is_persons", "digest")


def journal(actor: Actor, turns: Iterable[tuple[UUID, int]]) -> None:
    """Each turn is a conversation's key and a number. The caller holds the chain."""
    numbers: dict[UUID, set[int]] = defaultdict(set)
    for key, number in turns:
        numbers[key] |= {number - 1, number, number + 1}  # A short one is known by its neighbours.
    for key, around in numbers.items():
        if found := list(actor.tenant.fingerprints.filter(conversation_key=key, number__in=around)):
            chain.outlive_restore(
                actor,
                MESSAGES_WITHHELD,
                conversation=key,
                person=found[0].person_id,
                hashes=[
                    [f.created_at.isoformat(), f.number, f.is_persons, f.digest] for f in found
                ],
            )


@replays(MESSAGES_WITHHELD)
def _put_back(tenant_id: UUID, entry: Entry) -> None:
    key, person = entry["conversation"], entry["person"]
    if person and not Person.across_tenants.filter(pk=person).exists():
        return
    hashes = {(datetime.fromisoformat(at), *rest) for at, *rest in entry["hashes"]}
    for tenant in Tenant.objects.filter(pk=tenant_id):
        # Messages are matched in the order of their rows, so the later ones are written again.
        later = tenant.fingerprints.filter(conversation_key=key, created_at__gte=min(hashes)[0])
        hashes.update(later.values_list(*_COLUMNS))
        later.delete()
        rows = (dict(zip(_COLUMNS, each, strict=True)) for each in sorted(hashes))
        Fingerprint.across_tenants.bulk_create(
            Fingerprint(tenant=tenant, person_id=person, conversation_key=key, **row)
            for row in rows
        )
