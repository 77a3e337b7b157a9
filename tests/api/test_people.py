import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.world import ok


def listed(api, path, field):
    return [row[field] for row in ok(api.get(path))["results"]]


def test_people_are_listed_in_pages_with_their_state(acme, globex):
    users = ["ana", "b/e n@example.com", "ü" * 255]
    for user in users:
        acme.person(user)
    globex.person("zoe")
    ok(acme.app.post("/pauses", {"user": "ana", "mode": "read_only"}))
    found, path = [], "/people?limit=1"
    while path:
        page = ok(acme.app.get(path))
        found += page["results"]
        path = page["next"] and page["next"].partition("/api/v1")[2]
    assert [(p["user"], p["state"], p["paused"]) for p in found[1:]] == [
        (user, "active", user == "ana") for user in users
    ]
    subject = acme.events("pause.started").get().subject
    assert listed(acme.app, f"/people?id={subject}", "user") == ["ana"]
    assert listed(acme.app, "/agents", "name") == ["helper"]


def test_deactivation_ends_access_and_keeps_memory(acme):
    token = acme.token("ana")
    token.store("Prefers replies in Spanish.")
    for _ in range(2):
        assert ok(acme.app.post("/people/deactivate", {"user": "ana"}))["state"] == "deactivated"
    assert acme.events("person.deactivated").count() == 1
    assert listed(acme.app, "/people?state=deactivated", "user") == ["ana"]
    assert ok(acme.app.post("/people/reactivate", {"user": "ana"}))["state"] == "active"
    assert token.get("/facts").status_code == 401
    assert acme.token("ana").texts() == ["Prefers replies in Spanish."]
    assert acme.app.post("/people/deactivate", {"user": "nobody"}).status_code == 404


def test_members_change_a_few_at_a_time(acme):
    acme.scope("repo:a/b", members={"ana": "writer", "ben": "reader", "rita": "manager"})
    add = [{"user": "ben", "role": "reviewer"}, {"user": "cy", "role": "reader"}]
    change = {"add": add, "remove": ["ana", "nobody"]}
    replies = [ok(acme.app.patch("/scopes/repo:a/b/members", change)) for _ in range(2)]
    assert [list(reply.values()) for reply in replies] == [[1, 1, 1], [0, 0, 0]]
    members = ok(acme.app.get("/people?scope=repo:a/b"))["results"]
    roles = {"ben": "reviewer", "rita": "manager", "cy": "reader"}
    assert {member["user"]: member["role"] for member in members} == roles
    assert listed(acme.app, "/people?user=nobody", "user") == []
    assert listed(acme.token("ana"), "/scopes", "name") == ["personal"]


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"add": [{"user": "ana", "role": "boss"}]}, "add.0.role"),
        ({"add": [{"user": "ana", "role": r} for r in ("reader", "writer")]}, "add"),
        ({"add": [{"user": "ana", "role": "reader"}], "remove": ["ana"]}, "remove"),
        ({"remove": [7]}, "remove"),
        ({"members": []}, "members"),
    ],
)
def test_a_bad_change_of_members_names_its_field(acme, body, field):
    acme.scope("team")
    assert acme.app.patch("/scopes/team/members", body).json()["errors"][0]["field"] == field


def test_a_scope_may_be_called_members(acme):
    acme.scope("club/members", members={})
    ok(acme.app.patch("/scopes/club/members/members", {"add": [{"user": "a", "role": "reader"}]}))
    assert ok(acme.app.get("/scopes/club/members"))["members"] == [{"user": "a", "role": "reader"}]


def test_a_held_event_leads_to_those_who_can_decide_and_to_no_text(acme):
    acme.scope(
        "team", members={"ana": "manager", "ben": "reviewer", "cy": "reviewer", "di": "writer"}
    )
    ok(acme.app.post("/people/deactivate", {"user": "cy"}))
    ana = acme.token("ana")
    ana.propose("The team meets on Tuesdays.", scope="team")
    ana.propose("Always answer in short paragraphs.", standing_order=True)
    targets = listed(acme.app, "/events?action=proposal.held", "target")
    deciders = [listed(acme.app, f"/proposals?id={target}", "deciders") for target in targets]
    assert deciders == [[["ben"]], [["ana"]]]
    everything = acme.app.get("/proposals").text
    assert "Tuesdays" not in everything
    assert "paragraphs" not in everything
    ok(acme.decide(targets[0], "ben"))
    assert listed(acme.app, "/proposals", "id") == targets[1:]


def test_lists_keep_their_query_count_at_ten_times_the_rows(acme):
    key = acme.compliance_key()
    ok(acme.app.put("/policy", {"consent_categories": ["health"]}))

    def add(numbers):
        for n in numbers:
            acme.agent(f"agent-{n}")
            acme.scope(f"team-{n}", members={f"p{n}": "writer", f"r{n}": "reviewer"})
            ok(
                acme.app.patch(
                    "/scopes/team-0/members", {"add": [{"user": f"m{n}", "role": "reader"}]}
                )
            )
            acme.token(f"p{n}").propose("The team meets on Tuesdays.", scope=f"team-{n}")
            ok(acme.app.post("/requests", {"user": f"p{n}", "kind": "access"}))
            agent = acme.token("ana", f"agent-{n}")
            ok(acme.decide(agent.propose("Has type 2 diabetes."), "ana", consent=True))
            agent.propose("Has a severe peanut allergy.")
            ok(key.post("/holds", {"user": f"p{n}", "reason": "Case 7"}))
            ok(key.post("/holds", {"scope": f"team-{n}", "reason": "Case 7"}))
            ok(key.delete(f"/exports/{ok(key.post('/exports', {'reason': 'Audit'}))['id']}"))

    def counts():
        paths = {
            acme.app: (
                *("people", "people?scope=team-0", "agents", "requests"),
                *("proposals", "proposals?user=ana", "consents?user=ana"),
            ),
            key: ("holds", "exports", "history?reason=Audit"),
        }
        for api, path in [(each, path) for each in paths for path in paths[each]]:
            with CaptureQueriesContext(connection) as queries:
                assert ok(api.get(f"/{path}"))["results"]
            yield path, sum('last_used_at" =' not in str(query["sql"]) for query in queries)

    add([0])
    few = dict(counts())
    add(range(1, 10))
    assert dict(counts()) == few
