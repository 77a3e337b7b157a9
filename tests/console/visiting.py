"""An admin at the console, and a tenant with something on every page."""

from html import unescape

from django.urls import reverse

from accounts.actions import credentials, staff
from facts.erasure.erase import erase_person
from imports import actions as imports
from tests.world import ok

PRIVATE_FACT = "Has a cat named Marzipan."
PRIVATE_PROPOSAL = "Always sign off as Quillon."


class Console:
    def __init__(self, client):
        self.client = client

    def get(self, name, *args, **query):
        return self.client.get(reverse(f"console:{name}", args=args), query, follow=True)

    def post(self, name, /, *args, **data):
        return self.client.post(reverse(f"console:{name}", args=args), data, follow=True)


def words(response):
    return " ".join(unescape(response.content.decode()).split())


def fill(world, numbers):
    """One more of everything for each number."""
    for number in numbers:
        user, agent = f"customer-{number}", f"agent-{number}"
        world.agent(agent)
        world.agent_key()
        world.scope(f"repo:service-{number}", "project", members={"ana": "writer"})
        staff.invite_new(world.operator, f"Reviewer {number}", admin=False, compliance=True)
        token = world.token(user)
        fact = token.store(PRIVATE_FACT)
        token.propose(PRIVATE_PROPOSAL, standing_order=True)
        token.remember("Seems to like tea.", origin="inferred")
        recall = ok(token.post("/recall", {"query": "What is their cat called?"}))
        ok(token.post(f"/recalls/{recall['id']}/used", {"facts": [fact]}))
        erase_person(world.operator, world.person(f"leaver-{number}"))
        rows = "".join(f"{user},Likes {drink}.\n" for drink in ["tea"] * (number + 1))
        csv = f"user,text\n{rows},Has no person.\n{user},My password is hunter{number}2x."
        imports.advance(imports.upload(world.operator, csv.encode(), agent="helper"))
    members = {person.external_id: "writer" for person in world.tenant.people.all()}
    agents = {agent.name: "writer" for agent in world.tenant.agents.all()}
    world.scope("support-team", members=members, agents=agents)


def pages(world):
    """The path of every page that a GET shows, by a name for it."""
    tenant = world.tenant
    helper = tenant.agents.get(name="helper").pk
    key = credentials.issue_app_key(world.operator, name="Production backend").credential.pk
    scope = tenant.scopes.get(name="support-team").pk
    person = world.person("customer-0").pk
    arguments = {
        None: "home start agents agent-new keys key-new scopes scope-new people staff invite "
        "policy playground playground-recall imports import-new settings tenant-erase receipts",
        helper: "agent agent-rollback",
        key: "key-rotate key-revoke",
        scope: "scope scope-erase",
        person: "person person-deactivate person-erase",
        tenant.imports.latest("created_at").pk: "import",
        tenant.erasures.latest("created_at").pk: "receipt",
    }
    paths = {
        name: reverse(f"console:{name}", args=[argument] if argument else [])
        for argument, names in arguments.items()
        for name in names.split()
    }
    invited = tenant.people.get(name="Reviewer 0")
    return paths | {
        "rollback-preview": paths["agent-rollback"] + "?since=2020-01-01T00:00",
        "invited-person": reverse("console:person", args=[invited.pk]),
    }
