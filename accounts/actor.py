from dataclasses import dataclass
from uuid import UUID

from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from accounts.errors import Forbidden
from accounts.models import Agent, Credential, Person, Tenant
from accounts.modes import Mode
from audit.chain import AuthorIds
from audit.vocabulary import Via


@dataclass(frozen=True)
class Actor:
    """Who is asking, as proved by a credential or a sign-in. Every action and read takes one.

    With an agent, it is that agent, acting for the person if there is one. With a person alone,
    it is that person, or the tenant's app on their word.
    """

    tenant: Tenant
    via: Via
    person: Person | None = None
    agent: Agent | None = None
    credential: Credential | None = None
    mode: Mode = Mode.NORMAL
    paused: Mode = Mode.NORMAL
    autonomous: bool = False
    projects: tuple[str, ...] = ()

    @classmethod
    def system(cls, tenant: Tenant) -> "Actor":
        return cls(tenant, Via.SYSTEM)

    @classmethod
    def operator(cls, tenant: Tenant) -> "Actor":
        return cls(tenant, Via.OPERATOR)

    @property
    def author_ids(self) -> AuthorIds:
        return AuthorIds(
            self.tenant.pk,
            self.via,
            person=self.person.pk if self.person else None,
            agent=self.agent.pk if self.agent else None,
            credential=self.credential.pk if self.credential else None,
        )

    @property
    def is_person(self) -> bool:
        return self.person is not None and self.agent is None

    @property
    def is_admin(self) -> bool:
        if self.agent:
            return False
        if self.person:
            return self.via == Via.CONSOLE and self.person.is_admin
        return self.via in (Via.APP, Via.OPERATOR, Via.SYSTEM)

    @property
    def is_compliance(self) -> bool:
        return self.via == Via.COMPLIANCE and bool(self.person and self.person.is_compliance)

    def speaks_for(self, person: Person | None) -> bool:
        """Whether the actor may pause or erase this person's memory."""
        return self.is_admin or self.is_compliance or (self.is_person and self.person == person)

    def require_admin(self) -> None:
        if not self.is_admin:
            raise Forbidden(_("This needs an app key or an admin."))

    def require_compliance(self) -> None:
        if not (self.is_compliance or self.via in (Via.OPERATOR, Via.SYSTEM)):
            raise Forbidden(_("Only compliance staff can do this."))

    def require_request_handler(self) -> None:
        """People's requests are handled by compliance staff, or by the tenant's backend."""
        if not (self.via == Via.APP and self.is_admin):
            self.require_compliance()

    def require_person(self) -> Person:
        if self.person is None or self.agent:
            raise Forbidden(_("Only a person can do this."))
        return self.person

    def require_agent(self) -> Agent:
        if self.agent is None:
            raise Forbidden(_("This needs a user token or an agent key."))
        return self.agent

    def private_id(self, name: str) -> UUID:
        """The id of a conversation or run: a hash of its name, keyed to this person and agent.

        So two people can use the same name. The key is erased with the person.
        """
        agent = self.require_agent()
        salt = (self.person or agent).salt
        return UUID(bytes=salted_hmac(agent.pk.hex, name, salt, algorithm="sha256").digest()[:16])
