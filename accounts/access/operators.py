"""What operators may see: tenants' names and staff logins, and no memory."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.errors import Unauthenticated
from accounts.models import Credential, OperatorKey
from audit import chain, recovery
from audit.models import Chain, Event
from audit.vocabulary import Via

OPERATORS_CHAIN = UUID(int=0)  # It belongs to no tenant.


@dataclass(frozen=True)
class Operator:
    """An operator's login or key; with neither, someone at the server's command line."""

    login: UUID | None = None
    key: UUID | None = None

    @property
    def author_ids(self) -> chain.AuthorIds:
        return chain.AuthorIds(
            OPERATORS_CHAIN, Via.OPERATOR, person=self.login, credential=self.key
        )


def authenticate(secret: str) -> Operator:
    key = live_keys().filter(digest=Credential.digest_of(secret)).first()
    if key is None:
        raise Unauthenticated(_("This route takes an operator key that has not been revoked."))
    return Operator(key=key.pk)


def live_keys() -> QuerySet[OperatorKey]:
    for operators_chain in Chain.objects.filter(pk=OPERATORS_CHAIN):
        recovery.catch_up(operators_chain)
    return OperatorKey.objects.filter(revoked_at=None).order_by("created_at")


def history() -> QuerySet[Event]:
    return Event.objects.filter(chain=OPERATORS_CHAIN).order_by("-sequence")
