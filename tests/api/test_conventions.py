import pytest
from django.test import Client

from tests.world import ok

FACT = {"text": "Prefers replies in Spanish.", "origin": "stated", "source": {"run": "r"}}
KEY = {"Idempotency-Key": "once"}


def fields_named(response):
    assert (response.status_code, response["Content-Type"]) == (400, "application/problem+json")
    return [error["field"] for error in response.json()["errors"]]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"text": None}, "text"),
        ({"text": ""}, "text"),
        ({"text": 7}, "text"),
        ({"text": "a\0b"}, "text"),
        ({"text": "a\ud800b"}, "text"),
        ({"text": "\u200b"}, "text"),
        ({"text": "x" * 5000}, "text"),
        ({"origin": "guessed"}, "origin"),
        ({"origin": "\ud800"}, "origin"),
        ({"source": {}}, "source"),
        ({"source": "a chat"}, "source"),
        ({"source": {"conversation": "c"}}, "source.turn"),
        ({"source": {"conversation": "c", "turn": 2**40}}, "source.turn"),
        ({"source": {"run": "r", "user": "ben"}}, "source.user"),
        ({"topic": "\u0958" * 90}, "topic"),
        ({"type": "procedure"}, "type"),
        ({"always": "yes"}, "always"),
        ({"replaces": "1"}, "replaces"),
        ({"coexists_with": [1]}, "coexists_with"),
        ({"expires_at": "2001-01-01T00:00:00Z"}, "expires_at"),
        ({"expires_at": "9999-12-31T23:59:59-23:00"}, "expires_at"),
        ({"user": "ben"}, "user"),
        ({"\ud800": 1}, "\ud800"),
    ],
)
def test_bad_input_names_its_field(acme, change, field):
    assert fields_named(acme.token().post("/facts", FACT | change)) == [field]


@pytest.mark.parametrize(
    ("body", "content_type", "status"),
    [
        (b"{", "application/json", 400),
        (b"\xff\xfe", "application/json", 400),
        (b"[]", "application/json", 400),
        (b"null", "application/json", 400),
        (b'{"text": NaN}', "application/json", 400),
        (b"[" * 100_000, "application/json", 400),
        (b"[" * 50 + b"]" * 50, "application/json", 400),
        (b"9" * 10_000, "application/json", 400),
        (b" " * 2_000_000, "application/json", 413),
        (b" " * 4_000_000, "application/json", 413),
        (b"text=x", "application/x-www-form-urlencoded", 415),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_body_is_a_problem(acme, body, content_type, status):
    headers = {"Authorization": f"Bearer {acme.token().secret}"}
    response = Client().post("/api/v1/facts", body, content_type, headers=headers)
    assert (response.status_code, response.json()["status"]) == (status, status)


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("scpoe=team", "scpoe"),
        ("type=x", "type"),
        ("limit=0", "limit"),
        ("scope=a&scope=b", "scope"),
        ("cursor=cD1ub3Bl", "cursor"),
        ("cursor=cD05OTk5LTEyLTMxVDIzOjU5OjU5LTIzOjU5", "cursor"),  # A time beyond the year 9999.
        ("topic=%00", "topic"),
    ],
)
def test_bad_filter_is_not_everything(acme, query, field):
    assert fields_named(acme.token().get(f"/facts?{query}")) == [field]


def test_unknown_route_is_a_problem(acme):
    response = acme.token().get("/facts/")
    assert (response.status_code, response["Content-Type"]) == (404, "application/problem+json")


def test_lists_page_and_filter_and_are_not_cached(acme):
    ana, texts = acme.token(), ["Plays chess.", "Grows tomatoes.", "Bakes bread."]
    for text in texts:
        ana.store(text, topic=text[:5])
    response = ana.get("/facts?limit=2")
    rest = ok(ana.get(response.json()["next"].removeprefix("http://testserver/api/v1")))
    assert [fact["text"] for fact in response.json()["results"] + rest["results"]] == texts
    assert (rest["next"], response["Cache-Control"]) == (None, "no-store")
    assert len(ok(ana.get("/facts?topic=Grows&scope=personal"))["results"]) == 1


def test_retry_gets_the_first_answer_even_with_a_renewed_token(acme):
    first, again = (acme.token().post("/facts", FACT, **KEY) for _ in range(2))
    assert (again.status_code, again.json()) == (201, first.json())
    assert acme.token().post("/facts", FACT | {"topic": "t"}, **KEY).status_code == 409
    assert (
        acme.token("ben").post("/facts", FACT, **KEY).json()["fact"]["id"]
        != first.json()["fact"]["id"]
    )


def test_retried_erasure_does_not_erase_the_new_person(acme):
    acme.token()
    receipt = ok(acme.app.post("/erasures", {"user": "ana"}, **KEY))
    acme.token().store(FACT["text"])
    assert ok(acme.app.post("/erasures", {"user": "ana"}, **KEY))["id"] == receipt["id"]
    assert acme.token().texts() == [FACT["text"]]


def test_retried_key_request_makes_one_key(acme):
    first, again = (ok(acme.app.post("/agents/helper/keys", **KEY)) for _ in range(2))
    assert first["id"] == again["id"]


def test_put_honours_if_match(acme):
    seen = {"If-Match": acme.app.get("/policy")["ETag"]}
    assert acme.app.put("/policy", {"personal_cap": 9}, **seen).json()["personal_cap"] == 9
    assert acme.app.put("/policy", {"personal_cap": 8}, **seen).status_code == 412


def test_scope_put_is_all_or_nothing(acme):
    body = {"kind": "group", "members": [{"user": "zed", "role": "boss"}]}
    assert fields_named(acme.app.put("/scopes/team", body)) == ["members.0.role"]
    body = {"kind": "group", "members": [{"user": "zed", "role": "reader"}]}
    assert fields_named(acme.app.put("/scopes/personal", body)) == ["name"]
    assert not acme.tenant.people.filter(external_id="zed").exists()


def test_scopes_lists_what_is_open_to_both(acme):
    acme.scope("repo:org/api", "project", members={"ana": "reader"})
    acme.scope("closed", agents={})
    listed = ok(acme.token().get("/scopes"))["results"]
    assert [(s["name"], s["writable"]) for s in listed] == [
        ("personal", True),
        ("repo:org/api", False),
    ]


def test_a_pause_until_the_end_of_time_has_no_end_and_the_portal_opens(acme):
    pause = {"user": "ana", "mode": "private", "until": "9999-12-31T23:59:59Z"}
    assert ok(acme.app.post("/pauses", pause))["until"] is None
    portal = acme.portal("ana")
    portal.cookies["tz"] = "Asia/Tokyo"
    assert portal.get("/portal/", follow=True).status_code == 200
