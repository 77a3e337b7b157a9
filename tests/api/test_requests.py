import json
import tracemalloc

import pytest
from django.urls import reverse
from django.utils import timezone

from database import batches
from facts.models import Recall
from oversight import streaming
from tests.costs import prefer_indexes, rows_read
from tests.officers import FRENCH, SEATS, SPANISH, Officer, readings
from tests.world import ok


def log(world, kind, user="ana", **fields):
    return (
        f"/requests/{ok(world.app.post('/requests', {'user': user, 'kind': kind, **fields}))['id']}"
    )


def bundle(world, request, query=""):
    response = world.app.get(f"{request}/bundle{query}")
    assert (response.status_code, response.streaming) == (200, True)
    return json.loads(response.getvalue())


def test_an_access_request_is_logged_answered_and_closed(acme):
    acme.token("ana").store(SPANISH)
    acme.token("ben").store(SEATS)
    request = log(acme, "access", reference="DSAR-42")
    assert acme.app.post(f"{request}/close").json()["errors"][0]["field"] == "reason"
    kept = bundle(acme, request)
    assert ([fact["text"] for fact in kept["facts"]], kept["user"]) == ([SPANISH], "ana")
    assert SEATS not in json.dumps(kept)
    assert ok(acme.app.post(f"{request}/close"))["outcome"] == "completed"
    assert acme.app.get(f"{request}/bundle").status_code == 409
    receipt = ok(acme.app.get(f"{request}/receipt"))
    assert [step["code"] for step in receipt["steps"]] == ["access", "bundle_made", "completed"]
    assert receipt["steps"][1]["details"]["counts"]["facts"] == 1
    assert readings(acme, "ana") == ["Access request DSAR-42"] * 2
    looks = acme.portal("ana").get(reverse("portal:looks")).text
    assert "Acme’s app" in looks
    assert "DSAR-42" in looks
    assert "DSAR-42" in Officer(acme).get("request", receipt["request"]["id"]).text


def test_a_bundle_holds_only_the_shared_facts_that_were_chosen(acme):
    acme.scope("team", members={"ben": "writer", "rita": "manager"})
    acme.person("ana")
    ok(acme.decide(acme.token("ben").propose("Ana runs the release.", scope="team"), "rita"))
    request = log(acme, "access")
    [fact] = ok(acme.app.get(f"{request}/shared-facts"))["results"]
    assert len(readings(acme, "ben")) == 1
    assert bundle(acme, request)["shared_facts_naming_them"] == []
    [included] = bundle(acme, request, f"?shared={fact['id']}")["shared_facts_naming_them"]
    assert included["text"] == "Ana runs the release."
    for wrong in ("x", f"{fact['id']},{acme.token('ben').store(SPANISH)}"):
        reply = acme.app.get(f"{request}/bundle?shared={wrong}").json()
        assert reply["errors"][0]["field"] == "shared"


def test_the_shared_facts_that_name_a_person_are_paged(acme):
    acme.scope("team", members={"ben": "writer", "rita": "manager"})
    texts = ["Ana runs the release.", "The design system is owned by Ana."]
    for text in texts:
        ok(acme.decide(acme.token("ben").propose(text, scope="team"), "rita", keep_both=True))
    first = ok(acme.app.get(f"{log(acme, 'access')}/shared-facts?limit=1"))
    second = ok(acme.app.get(first["next"].partition("/api/v1")[2]))
    assert [fact["text"] for fact in first["results"] + second["results"]] == texts
    assert second["next"] is None


def test_an_erasure_request_outlives_its_person_and_does_not_name_them(acme):
    acme.token("ana").store(SPANISH)
    log(acme, "access", reference="ticket-ana-1")
    request = log(acme, "erasure", reference="DSAR-43")
    assert acme.app.get(f"{request}/bundle").status_code == 409
    done = ok(acme.app.post(f"{request}/erase"))
    assert (done["state"], done["user"], done["reference"]) == ("closed", None, "DSAR-43")
    assert ok(acme.app.get(f"{request}/receipt"))["erasures"][0]["counts"]["facts"] == 1
    log(acme, "access", reference="ticket-ana-2")
    theirs = acme.app.get("/requests?user=ana")
    assert len(ok(theirs)["results"]) == 3
    assert "ticket" not in theirs.text
    assert not acme.tenant.people.filter(external_id="ana").exists()
    assert len(ok(acme.app.get("/requests?reference=DSAR-43&state=closed"))["results"]) == 1


def test_a_correction_and_a_restriction_take_effect(acme):
    ana = acme.token("ana")
    fix = {"fact": ana.store(SPANISH), "version": 1, "text": FRENCH}
    ok(acme.app.post(f"{log(acme, 'correction')}/correct", fix))
    assert ana.texts() == [FRENCH]
    assert ok(acme.app.post(f"{log(acme, 'restriction')}/restrict"))["state"] == "closed"
    assert ana.recall("Which language for replies?") == []
    assert ok(acme.app.get("/people?user=ana"))["results"][0]["restricted"]
    [pause] = ok(acme.app.get("/pauses?user=ana"))["results"]
    assert acme.app.delete(f"/pauses/{pause['id']}").status_code == 403


def test_a_request_from_someone_unknown_is_logged_and_says_so(acme):
    request = log(acme, "access", "stranger")
    assert ok(acme.app.get(request))["user_was_known"] is False
    assert bundle(acme, request)["facts"] == []


def test_a_retry_logs_one_request(acme):
    body, key = {"user": "ana", "kind": "access"}, {"Idempotency-Key": "k"}
    assert len({ok(acme.app.post("/requests", body, **key))["id"] for _ in range(2)}) == 1


@pytest.mark.parametrize(
    "wrong",
    [
        {"kind": "deletion"},
        {"reference": "from ana@example.com"},
        {"reference": "a\nb"},
        {"reference": "x" * 101},
        {"reference": 7},
        {"received_on": "2999-01-01"},
        {"received_on": 7},
    ],
)
def test_a_bad_request_names_its_field_and_adds_nobody(acme, wrong):
    reply = acme.app.post("/requests", {"user": "ana", "kind": "access"} | wrong).json()
    assert [error["field"] for error in reply["errors"]] == list(wrong)
    assert not acme.tenant.people.filter(external_id="ana").exists()


def test_a_bundle_of_ten_times_the_rows_reads_about_ten_times_as_many(acme):
    ana = acme.token("ana")
    ana.store(SPANISH)
    ana.recall("Which language for replies?")
    row = Recall.across_tenants.values("tenant_id", "person_id", "agent_id", "items").get()
    request = log(acme, "access")

    def read_with(more):
        Recall.across_tenants.bulk_create(Recall(**row) for _ in range(more))
        prefer_indexes()
        with rows_read() as reads:
            bundle(acme, request)
        return sum(count for (_, sql), count in reads.items() if '"facts_recall"' in sql)

    assert read_with(199) * 12 > read_with(1800)


def test_a_bundle_has_every_row_once_in_memory_that_does_not_grow(acme, monkeypatch):
    monkeypatch.setattr(batches, "WINDOW", 150)
    monkeypatch.setattr(streaming, "CHUNK", 1024)
    ana = acme.token("ana")
    ana.store(SPANISH)
    ana.recall("Which language for replies?")
    row = Recall.across_tenants.values("tenant_id", "person_id", "agent_id", "items").get()
    request, now = log(acme, "access"), timezone.now()

    def peak_with(more):
        Recall.across_tenants.bulk_create(Recall(**row, created_at=now) for _ in range(more))
        tracemalloc.start()
        try:
            for _ in acme.app.get(f"{request}/bundle"):
                pass
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_with(299) * 2 > peak_with(2700)
    ids = [recall["id"] for recall in bundle(acme, request)["recalls"]]
    assert len(ids) == len(set(ids)) == 3000
