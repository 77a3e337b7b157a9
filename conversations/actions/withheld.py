"""Marking the hashes of messages that must not be learned from again, and journalling them.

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
from conversations.models import Fingerprint, Withheld

MESSAGES_WITHHELD = "messages.withheld"  # A kind of journal entry.
_COLUMNS = ("created_at", "number", "is_persons", "digest", "withheld")


def journal(
    actor: Actor, turns: Iterable[tuple[UUID, int]], why: Withheld = Withheld.REMOVED
) -> None:
    """Each turn is a conversation's key and a number. Call it inside `chain.writing`."""
    numbers: dict[UUID, set[int]] = defaultdict(set)
    for key, number in turns:
        numbers[key].add(number)
    for key, own in numbers.items():
        posted = actor.tenant.fingerprints.filter(conversation_key=key)
        posted.filter(number__in=own, withheld="").update(withheld=why)
        # A short one is known by its neighbours.
        around = posted.filter(number__in={number + step for number in own for step in (-1, 0, 1)})
        if found := list(around.values_list("person", *_COLUMNS)):
            chain.outlive_restore(
                actor,
                MESSAGES_WITHHELD,
                conversation=key,
                person=found[0][0],
                hashes=[[at.isoformat(), *rest] for _person, at, *rest in found],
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
        # Of a message's two entries, the one that marks it as withheld is sorted last.
        distinct = {each[:2]: each for each in sorted(hashes)}.values()
        rows = (dict(zip(_COLUMNS, each, strict=False)) for each in distinct)
        Fingerprint.across_tenants.bulk_create(
            Fingerprint(tenant=tenant, person_id=person, conversation_key=key, **row)
            for row in rows
        )
