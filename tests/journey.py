"""The main job from end to end, against a real server."""

from uuid import uuid4

import httpx

from tests.leftovers import files_holding
from tests.servers import eventually
from tests.world import ok

PREFERENCE, CORRECTED = "Prefers replies in Swahili.", "Prefers replies in Icelandic."
LANGUAGE = "Which language should replies be in?"
TEAM_FACT, MEETING = "The team meets on Tuesdays.", "When does the team meet?"
CARD = "4111" + "1111" * 3


class Journey:
    def __init__(self, server):
        self.server = server
        self.tenant, other = (server.create_tenant(f"t-{uuid4().hex[:8]}") for _ in range(2))
        self.app, self.other_app = server.api(self.tenant["app_key"]), server.api(other["app_key"])
        for app, agent in ((self.app, "helper"), (self.app, "sales"), (self.other_app, "helper")):
            ok(app.put(f"/agents/{agent}", json={"memory": True}))
        team = {
            "kind": "group",
            "members": [{"user": "ana", "role": "writer"}, {"user": "rita", "role": "reviewer"}],
            "agents": [{"agent": "helper", "role": "writer"}],
        }
        ok(self.app.put("/scopes/team", json=team))
        self.ana = self.token(self.app, "ana", "helper")

    def token(self, app, user, agent):
        return self.server.api(
            ok(app.post("/tokens", json={"user": user, "agent": agent}))["token"]
        )

    def link(self, user):
        return ok(self.app.post("/portal-links", json={"user": user}))["url"]

    def write(self, text, **fields):
        body = {"text": text, "origin": "stated", "source": {"conversation": "c", "turn": 1}}
        return self.ana.post("/facts", json=body | fields).json()

    def recall(self, query, caller=None):
        found = ok((caller or self.ana).post("/recall", json={"query": query}))
        return [fact["text"] for fact in found["facts"]]

    def agent_works(self):
        self.fact = self.write(PREFERENCE)["fact"]["id"]
        assert self.write(f"Pays with the card {CARD}.")["outcome"] == "refused"
        assert files_holding(CARD, self.server.home) == set()
        self.proposal = self.write(TEAM_FACT, scope="team")["proposal"]["id"]
        assert self.recall(MEETING) == []
        assert (self.recall(LANGUAGE), self.recall("How tall is Everest?")) == ([PREFERENCE], [])
        for outsider in (
            (self.other_app, "ana", "helper"),
            (self.app, "ben", "helper"),
            (self.app, "ana", "sales"),
        ):
            assert self.recall(LANGUAGE, self.token(*outsider)) == []

    def nothing_is_left(self):
        assert self.recall(LANGUAGE) == []
        for word in ("Swahili", "Icelandic"):
            eventually(lambda word=word: not files_holding(word, self.server.home))
            assert word not in self.server.log.read_text()

    def check_history(self, exported):
        steps = (
            "fact.stored",
            "fact.refused",
            "proposal.held",
            "proposal.approved",
            "fact.updated",
        )
        for action in (*steps, "pause.started", "pause.ended", "fact.erased"):
            assert action in exported
        assert not any(text in exported for text in ("Swahili", "Icelandic", CARD))


def over_http(server):
    journey = Journey(server)
    app = journey.app
    journey.agent_works()
    decision = {"user": "rita", "decision": "approve"}
    ok(app.post(f"/proposals/{journey.proposal}/decision", json=decision))
    assert journey.recall(MEETING) == [TEAM_FACT]
    with httpx.Client(follow_redirects=True) as portal:
        assert PREFERENCE in portal.post(journey.link("ana")).text
    ok(journey.ana.patch(f"/facts/{journey.fact}", json={"text": CORRECTED}))
    pause = ok(app.post("/pauses", json={"user": "ana", "mode": "private"}))["id"]
    assert journey.recall(LANGUAGE) == []
    ok(app.delete(f"/pauses/{pause}"))
    assert journey.recall(LANGUAGE) == [CORRECTED]
    ok(app.post("/erasures", json={"user": "ana", "fact": journey.fact}))
    journey.nothing_is_left()
    journey.check_history(app.get("/events").text)
    server.run("verify")
