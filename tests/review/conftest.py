import re

import pytest
from django.urls import reverse

from facts.models import Proposal
from facts.recall import feedback
from tests.world import ok

MEMBERS = {"ana": "writer", "rita": "manager", "ravi": "reviewer"}


class Desk:
    """A project `repo` and a group `team`, where ana writes, ravi reviews and rita manages."""

    def __init__(self, world):
        self.world = world
        self.repo = world.scope("repo", "project", MEMBERS)
        self.team = world.scope("team", "group", MEMBERS)
        self.ana = world.token("ana", scopes=["repo"])
        self.rita, self.ravi = world.portal("rita"), world.portal("ravi")

    def propose(self, text, scope="repo", **fields):
        return self.ana.propose(text, scope=scope, **fields)

    def propose_procedure(self, text="Releasing the app", steps=("Tag it", "Publish it"), **fields):
        body = {"text": text, "steps": steps, "origin": "stated", "source": {"run": "r"}}
        return ok(self.ana.post("/procedures", body | {"scope": "repo"} | fields))["proposal"]["id"]

    def approved(self, proposal):
        self.ravi.post(reverse("review:approve"), self.tickets(proposal) | {"keep_both": "true"})
        return self.world.tenant.facts.get(proposals=proposal)

    def keep(self, text, scope="repo"):
        return self.approved(self.propose(text, scope))

    def failing_procedure(self):
        procedure = self.approved(self.propose_procedure("Rolling back a release"))
        for _ in range(feedback.FAILURE_LIMIT):
            feedback.report_outcome(self.ana.actor, procedure.pk, success=False)
        return procedure

    def proposal(self, proposal_id):
        return self.world.tenant.proposals.get(pk=proposal_id)

    def tickets(self, *proposal_ids):
        """The form field that names these proposals as they are now."""
        return {"proposals": [f"{p.pk.hex}:{p.version}" for p in map(self.proposal, proposal_ids)]}

    def waiting(self):
        return self.world.tenant.proposals.filter(Proposal.waiting())

    @staticmethod
    def see(client, view, *args, **query):
        return _words(client.get(reverse(f"review:{view}", args=args), query, follow=True))

    @staticmethod
    def send(client, view, *args, **form):
        return _words(client.post(reverse(f"review:{view}", args=args), form, follow=True))


def _words(response):
    """A page as it reads, without its markup."""
    assert response.status_code == 200
    return " ".join(re.sub(r"<[^>]+>", "", response.text.replace("</d", " </d")).split())


@pytest.fixture
def desk(acme):
    return Desk(acme)
