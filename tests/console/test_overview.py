from datetime import timedelta

from django.utils import timezone

from tests.console.visiting import words
from tests.world import ok


def test_the_checklist_gives_way_to_charts_once_a_fact_is_recalled(acme, console):
    assert console.get("home").context["done"] == 2
    ana = acme.token()
    ana.recall("Which language should replies be in?")
    assert console.get("home").context["current"] == 4
    ana.store("Prefers replies in Spanish.")
    assert console.get("home").context["current"] == 5
    ana.recall("Which language should replies be in?")
    assert "Outcomes of writes" in words(console.get("home"))


def test_charts_count_outcomes_refusals_queue_age_and_use(acme, time_machine):
    now = timezone.now().replace(hour=12)
    time_machine.move_to(now - timedelta(days=4))
    acme.token().propose("Always answer in short paragraphs.", standing_order=True)
    time_machine.move_to(now)
    ana = acme.token()
    fact = ana.store("Prefers replies in Spanish.")
    ana.remember("Seems to like tea.", origin="inferred")
    for report in ([fact], [fact], [fact], [], None):
        recall = ok(ana.post("/recall", {"query": "Which language should replies be in?"}))
        if report is not None:
            ok(ana.post(f"/recalls/{recall['id']}/used", {"facts": report}))
    acme.token("ben").recall("anything")

    charts = acme.staff("ada", admin=True).get("/console/?days=7").context["charts"]

    assert charts.outcomes["Held"] == [0, 0, 1, 0, 0, 0, 0]
    assert charts.outcomes["Stored"] == charts.outcomes["Refused"] == [0, 0, 0, 0, 0, 0, 1]
    assert charts.refusals == [("Inferred", 1)]
    assert [count for _age, count in charts.ages] == [0, 0, 1, 0]
    today = {label: days[-1] for label, days in charts.recalls.items()}
    assert today == {"Used": 3, "No report": 1, "Not used": 1, "Empty": 1}
    assert charts.used_share == "75%"


def test_a_scope_that_nobody_can_review_is_pointed_out(acme, console):
    acme.scope("orphan", members={"ana": "writer"})
    acme.scope("tended")
    page = words(console.get("home", days=30))
    assert "orphan has no reviewer" in page
    assert "tended" not in page
