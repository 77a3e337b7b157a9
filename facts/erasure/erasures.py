from django.db.models import QuerySet

from accounts.actor import Actor
from facts.models import Erasure


def receipts(actor: Actor) -> QuerySet[Erasure]:
    """Only compliance staff may be shown a receipt's `held_copy`."""
    found = actor.tenant.erasures.order_by("-created_at")
    if actor.is_admin or actor.is_compliance:
        return found
    return found.filter(person_key=actor.require_person().key)
