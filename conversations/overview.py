"""A person's conversations, as they would recognise them in a list."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Left

from accounts.actor import Actor
from conversations import access
from conversations.models import TurnRole

OPENING_LENGTH = 200


def overview(actor: Actor) -> QuerySet[Any]:
    """Each has its `opening` words, and `is_sensitive` if a fact from it was refused as such."""
    since = access.kept_since(actor)
    turns = actor.tenant.turns.filter(conversation=OuterRef("pk"), created_at__gt=since)
    said = turns.filter(role=TurnRole.USER).order_by("number")
    return access.conversations(actor).annotate(
        opening=Subquery(said.values(start=Left("text", OPENING_LENGTH))[:1]),
        is_sensitive=Exists(turns.filter(is_sensitive=True)),
    )
