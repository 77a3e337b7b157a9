from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from facts.models import FactIndex, Retirement
from tests.review.conftest import MEMBERS
from tests.world import ok


def grow(desk, fact, numbers):
    """One more row on every page, for each number."""
    world = desk.world
    for number in numbers:
        user, scope = f"writer-{number}", f"scope-{number}"
        world.scope(scope, "project", MEMBERS | {user: "writer"})
        world.token(user).propose("The docs are written in Markdown.", scope=scope)
        desk.keep("The team meets on Mondays.", scope)
        desk.propose("The team meets on Thursdays.", scope)
        desk.approved(desk.propose_procedure(scope=scope))
        desk.keep(f"The team likes meeting room {number}.")
        desk.send(desk.rita, "add-fact", desk.team.pk, text=f"The team owns printer {number}.")
        retired = desk.keep("The tests run with pytest.", scope)
        world.tenant.facts.filter(pk=retired.pk).update(
            retired_at=retired.created_at, retirement=Retirement.POLICY
        )
        fact.refresh_from_db()
        text = f"The office is on floor {number + 2}."
        desk.send(desk.rita, "correct", fact.pk, text=text, version=fact.version)
    FactIndex.objects.update(author_left=True)


def test_each_page_takes_as_many_queries_at_ten_times_the_rows(desk, acme):
    ok(acme.app.put("/policy", {"proposal_cap": 100}))
    fact = desk.keep("The office is on floor 1.")
    proposal = desk.propose("The logo is green.")
    arguments = {
        **{view: [] for view in ("home", "clear", "decided", "scopes", "recheck")},
        **{view: [fact.pk] for view in ("fact", "correct", "keep")},
        "edit": [proposal],
        "add-fact": [desk.repo.pk],
        "scope": [desk.repo.pk],
    }
    urls = [reverse(f"review:{view}", args=args) for view, args in arguments.items()]
    urls.append(reverse("review:scope", args=[desk.team.pk]))

    def counts():
        found = {}
        for url in urls:
            with CaptureQueriesContext(connection) as queries:
                assert desk.rita.get(url).status_code == 200
            found[url] = len(queries)
        return found

    grow(desk, fact, range(1))
    few = counts()
    grow(desk, fact, range(1, 10))
    assert counts() == few
