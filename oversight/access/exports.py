from django.db.models import QuerySet

from accounts.actor import Actor
from oversight.models import Export


def exports(actor: Actor) -> QuerySet[Export]:
    actor.require_compliance()
    return actor.tenant.exports.select_related("requester").order_by("-created_at")
