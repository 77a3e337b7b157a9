from uuid import UUID

from django.utils.translation import gettext as _

from accounts.access import directory, members
from accounts.actions import credentials
from accounts.actions.credentials import Issued
from accounts.actor import Actor
from accounts.errors import Conflict
from audit import chain


def rotate_key(actor: Actor, key_id: UUID, *, revoke_old: bool) -> Issued:
    """A new key with the old one's name and reach. The old one may stay until it is deployed."""
    with chain.writing(actor):
        old = members.one(directory.keys(actor), pk=key_id)
        if not old.is_live:
            raise Conflict(_("This key has been revoked. Make a new one."))
        if revoke_old:
            credentials.revoke(actor, old.pk)
        if old.agent:
            return credentials.issue_agent_key(actor, old.agent, name=old.name)
        return credentials.issue_app_key(actor, name=old.name)
