from functools import cached_property

from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.test import Client

from accounts.models import User
from tests.world import World, ok


class Scene(World):
    """A tenant whose objects and callers are made when a route first needs them."""

    def caller(self, role):
        match role:
            case "app_key" | "user_token" | "agent_key":
                api = {"app_key": lambda: self.app, "user_token": self.token}.get(
                    role, self.agent_key
                )()
                return Client(headers={"Authorization": f"Bearer {api.secret}"})
            case "compliance_key":
                return Client(headers={"Authorization": f"Bearer {self.compliance_key().secret}"})
            case "owner" | "teammate" | "reviewer":
                assert self.team
                return self.portal({"owner": "ana", "teammate": "ben", "reviewer": "rita"}[role])
            case "admin" | "compliance":
                return self.staff(role, **{role: True})
            case "operator":
                login = User.objects.create_superuser(f"operator@{self.tenant.slug}.example")
                TOTP.activate(login, generate_totp_secret())
                client = Client()
                client.force_login(login, "allauth.account.auth_backends.AuthenticationBackend")
                return client
        return Client()

    @cached_property
    def ana(self):
        return self.token("ana")

    @cached_property
    def team(self):
        return self.scope("team", members={"ana": "writer", "ben": "reader", "rita": "manager"})

    @cached_property
    def fact(self):
        """One of ana's personal facts."""
        return self.ana.store("Prefers replies in Spanish.")

    @cached_property
    def personal_proposal(self):
        return self.ana.propose("Always answer in short paragraphs.", standing_order=True)

    @cached_property
    def shared_proposal(self):
        return self.ana.propose("The team meets on Tuesdays.", scope=self.team.name)

    @cached_property
    def shared_fact(self):
        proposal = self.ana.propose("The team writes its docs in Markdown.", scope=self.team.name)
        return ok(self.decide(proposal, "rita"))["fact"]["id"]

    @cached_property
    def procedure(self):
        """One of ana's personal procedures."""
        body = {"text": "Planning a trip", "steps": ["Ask for the dates"], "origin": "stated"}
        held = ok(self.ana.post("/procedures", body | {"source": {"run": "r"}}))
        return ok(self.decide(held["proposal"]["id"], "ana"))["fact"]["id"]
