"""A tenant for a test, filled and used through the real API and actions."""

import json
from itertools import count

from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.test import Client

from accounts.access import identity
from accounts.actions import credentials, people
from accounts.actions.tenants import create_tenant
from accounts.actor import Actor
from accounts.models import User
from audit.hashing import GENESIS, event_hash
from audit.vocabulary import Via

_runs = count(1)


class Api:
    """The REST API, as the holder of one credential calls it."""

    def __init__(self, secret):
        self.secret = secret

    @property
    def actor(self):
        return identity.authenticate(self.secret)

    def request(self, method, path, body=None, **headers):
        return Client().generic(
            method,
            f"/api/v1{path}",
            "" if body is None else json.dumps(body),
            content_type="application/json",
            headers={"Authorization": f"Bearer {self.secret}", **headers},
        )

    def get(self, path, **headers):
        return self.request("GET", path, **headers)

    def post(self, path, body=None, **headers):
        return self.request("POST", path, body, **headers)

    def put(self, path, body=None, **headers):
        return self.request("PUT", path, body, **headers)

    def patch(self, path, body=None, **headers):
        return self.request("PATCH", path, body, **headers)

    def delete(self, path, **headers):
        return self.request("DELETE", path, **headers)

    def remember(self, text, **fields):
        """The reply to a stated fact."""
        source = {"run": f"run-{next(_runs)}"}
        return self.post(
            "/facts", {"text": text, "origin": "stated", "source": source, **fields}
        ).json()

    def store(self, text, **fields):
        """The id of a fact that must be stored."""
        reply = self.remember(text, **fields)
        assert reply.get("outcome") == "stored", reply
        return reply["fact"]["id"]

    def propose(self, text, **fields):
        """The id of a proposal that must be held."""
        reply = self.remember(text, **fields)
        assert reply.get("outcome") == "held", reply
        return reply["proposal"]["id"]

    def recall(self, query, **fields):
        """The texts that a query recalls."""
        reply = ok(self.post("/recall", {"query": query, **fields}))
        return [fact["text"] for fact in reply["facts"]]

    def texts(self):
        return [fact["text"] for fact in ok(self.get("/facts?limit=500"))["results"]]


def ok(response):
    assert response.status_code < 300, response.content
    return response.json() if response.content else None


def codes(reply):
    return [reason["code"] for reason in reply["reasons"]]


def assert_unbroken(world):
    previous, events = GENESIS, list(world.tenant.chain.events.order_by("sequence"))
    for number, event in enumerate(events, 1):
        assert (event.sequence, event.previous, event.hash) == (
            number,
            previous,
            event_hash(event.body()),
        )
        previous = event.hash
    world.tenant.chain.refresh_from_db()
    assert (world.tenant.chain.length, world.tenant.chain.head) == (len(events), previous)


class World:
    """A tenant with one agent, `helper`, whose memory is on."""

    def __init__(self, slug):
        new = create_tenant(slug, slug.title())
        self.tenant, self.admin_invitation = new.tenant, new.admin_invitation
        self.app = Api(new.app_key)
        self.agent("helper")

    @property
    def operator(self):
        self.tenant.refresh_from_db()
        return Actor.operator(self.tenant)

    def agent(self, name, **settings):
        ok(self.app.put(f"/agents/{name}", {"memory": True, **settings}))
        return self.tenant.agents.get(name=name)

    def person(self, user):
        return people.mention(self.operator, user)

    def token(self, user="ana", agent="helper", **options):
        return Api(ok(self.app.post("/tokens", {"user": user, "agent": agent, **options}))["token"])

    def agent_key(self, agent="helper"):
        return Api(ok(self.app.post(f"/agents/{agent}/keys"))["key"])

    def compliance_key(self, user="cleo"):
        people.set_staff_roles(self.operator, self.person(user), admin=False, compliance=True)
        return Api(credentials.issue_compliance_key(self.actor(user, Via.COMPLIANCE)).secret)

    def scope(self, name, kind="group", members=None, agents=None, **settings):
        """By default ana writes, rita manages, and `helper` may write."""
        members = {"ana": "writer", "rita": "manager"} if members is None else members
        agents = {"helper": "writer"} if agents is None else agents
        body = {
            "kind": kind,
            "members": [{"user": user, "role": role} for user, role in members.items()],
            "agents": [{"agent": agent, "role": role} for agent, role in agents.items()],
        }
        ok(self.app.put(f"/scopes/{name}", body | settings))
        return self.tenant.scopes.get(name=name)

    def decide(self, proposal, user, decision="approve", **fields):
        body = {"user": user, "decision": decision, **fields}
        return self.app.post(f"/proposals/{proposal}/decision", body)

    def actor(self, user="ana", via=Via.PORTAL):
        """A person at a door, for calling actions directly."""
        return Actor(self.operator.tenant, via, self.person(user))

    def link(self, user="ana"):
        """The path of a fresh portal link."""
        url = ok(self.app.post("/portal-links", {"user": user}))["url"]
        return url.removeprefix("http://testserver")

    def portal(self, user="ana"):
        """A browser's session, opened by a portal link."""
        client = Client()
        assert client.post(self.link(user)).status_code == 302
        return client

    def staff(self, user, *, admin=False, compliance=False):
        """A browser's session, signed in as a login that has accepted its invitation."""
        person = self.person(user)
        people.set_staff_roles(self.operator, person, admin=admin, compliance=compliance)
        login = person.login
        if login is None:
            login = User.objects.create_user(
                f"{user}@{self.tenant.slug}.example", "a long password"
            )
            TOTP.activate(login, generate_totp_secret())
            credentials.accept_invitation(credentials.invite(self.operator, person).secret, login)
        client = Client()
        client.force_login(login, "allauth.account.auth_backends.AuthenticationBackend")
        return client

    def events(self, action):
        return self.tenant.chain.events.filter(action=action).order_by("sequence")
