from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Credential, CredentialKind


def connections(actor: Actor) -> QuerySet[Credential]:
    """The desktop clients that the person has connected: their live tokens that have a name."""
    live = actor.require_person().credentials.filter(
        kind=CredentialKind.USER, revoked_at=None, expires_at__gt=timezone.now()
    )
    return live.exclude(name="").select_related("agent").order_by("-created_at")
