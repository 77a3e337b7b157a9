from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Credential, CredentialKind, OAuthToken


def connections(actor: Actor) -> QuerySet[Credential]:
    """The desktop clients that the person has connected: their live tokens that have a name."""
    unused_codes = OAuthToken.across_tenants.filter(
        credential=OuterRef("pk"), kind=OAuthToken.Kind.CODE, used_at=None
    )
    live = actor.require_person().credentials.filter(
        ~Exists(unused_codes),  # The person agreed, but the app has not come for its tokens.
        kind=CredentialKind.USER,
        revoked_at=None,
        expires_at__gt=timezone.now(),
    )
    return live.exclude(name="").select_related("agent").order_by("-created_at")
