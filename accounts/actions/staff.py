"""Inviting staff.

Whoever holds an invitation can accept it, the admin who made it included. So it must never lead
to someone's memory: it goes to a new person, under an id that the tenant's app does not use.
"""

import secrets

from django.utils.translation import gettext as _

from accounts.access import directory
from accounts.actions import credentials, people
from accounts.actions.credentials import Issued
from accounts.actor import Actor
from accounts.errors import Conflict
from accounts.models import Person
from audit import chain


def invite_new(actor: Actor, name: str, *, admin: bool, compliance: bool) -> Issued:
    with chain.writing(actor):
        person = people.mention(actor, f"staff-{secrets.token_hex(4)}")
        update(actor, person, name, admin=admin, compliance=compliance)
        return invite_again(actor, person)


def update(actor: Actor, person: Person, name: str, *, admin: bool, compliance: bool) -> None:
    actor.require_admin()
    with chain.writing(actor):
        if (admin, compliance) != (person.is_admin, person.is_compliance):
            people.set_staff_roles(actor, person, admin=admin, compliance=compliance)
        people.rename(actor, person, name)


def invite_again(actor: Actor, person: Person) -> Issued:
    """A fresh invitation in place of one that was lost or has lapsed."""
    with chain.writing(actor):
        if not directory.invitable(actor).filter(pk=person.pk).exists():
            raise Conflict(
                _("Only staff who have never signed in can be invited again. Invite someone new.")
            )
        return credentials.invite(actor, person)


def withdraw_invitation(actor: Actor, person: Person) -> None:
    actor.require_admin()
    with chain.writing(actor):
        for invitation in directory.invitations(actor, person):
            credentials.revoke(actor, invitation.pk)
