"""The people whom a visitor can be."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from accounts.actions import credentials, people
from accounts.actor import Actor
from accounts.models import Person, Tenant, User
from audit import chain
from audit.vocabulary import Via


@dataclass(frozen=True)
class DemoRole:
    user: str
    name: str
    via: Via
    label: StrOrPromise
    can: StrOrPromise

    def cast(self, tenant: Tenant) -> Person:
        """The role's person, with back whatever access an earlier visitor took from them."""
        operator = Actor.operator(tenant)
        with chain.writing(operator):
            person = people.mention(operator, self.user)
            if not person.name:
                people.rename(operator, person, self.name)
            if not person.is_active:
                people.reactivate(operator, person)
            admin = person.is_admin or self.via == Via.CONSOLE
            compliance = person.is_compliance or self.via == Via.COMPLIANCE
            if (admin, compliance) != (person.is_admin, person.is_compliance):
                people.set_staff_roles(operator, person, admin=admin, compliance=compliance)
            if self.via == Via.PORTAL or person.login:
                return person
            email = f"{self.user}@sample.example"
            login = User.objects.filter(email=email).first() or User.objects.create_user(email)
            return credentials.accept_invitation(credentials.invite(operator, person).secret, login)


ROLES = {
    "user": DemoRole(
        "maya",
        "Maya Okafor",
        Via.PORTAL,
        _("End user"),
        _("See, correct, pause and erase what assistants remember about you."),
    ),
    "reviewer": DemoRole(
        "priya",
        "Priya Raman",
        Via.REVIEW,
        _("Reviewer"),
        _("Decide what agents propose for shared memory."),
    ),
    "admin": DemoRole(
        "noor",
        "Noor Haddad",
        Via.CONSOLE,
        _("Admin"),
        _("Manage agents, keys, scopes and policy, in two tenants."),
    ),
    "compliance": DemoRole(
        "carl",
        "Carl Whitford",
        Via.COMPLIANCE,
        _("Compliance"),
        _("Search, verify and export the history."),
    ),
}
