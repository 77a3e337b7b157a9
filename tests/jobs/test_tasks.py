import re
from pathlib import Path

from imports import actions
from memoryadmin.celery import periodic_tasks
from tests.imports.running import outcomes, preview

ROOT = Path(__file__).parents[2]
APPS = ("accounts", "conversations", "facts", "imports", "memoryadmin", "oversight")


def test_every_task_that_is_woken_by_name_exists():
    sources = (file.read_text() for app in APPS for file in (ROOT / app).rglob("*.py"))
    woken = {name for text in sources for name in re.findall(r'\bwake\("(.*?)"\)', text)}
    assert len(woken) >= 5
    assert woken <= {task.name for task in periodic_tasks()}


def backwards(world, text):
    """An import whose strands run in the least natural order."""
    batch = actions.start(world.operator, preview(world, text, user="").pk)
    for strand in reversed(range(actions.STRANDS)):
        while actions.advance(batch, strand):
            pass
    batch.refresh_from_db()
    assert batch.status == "done"
    return outcomes(world, batch)


def test_each_persons_rows_are_written_in_the_files_order(acme):
    texts = ("Lives in Lisbon.", "Lives in Lisbon.", "Lives in Oslo.")
    rows = "".join(f"p{number},{text}\n" for text in texts for number in range(5))
    results = [outcome.split()[0] for outcome in backwards(acme, f"user,text\n{rows}")]
    assert results == ["stored"] * 5 + ["unchanged"] * 5 + ["held"] * 5


def test_shared_rows_are_written_in_the_files_order_whoever_wrote_them(acme):
    people = [f"p{number}" for number in range(12)]
    acme.scope("repo", "project", dict.fromkeys(people, "writer"), trusts_agents=True)
    rows = "".join(f"{person},repo,The API uses pytest.\n" for person in people)
    results = [outcome.split()[0] for outcome in backwards(acme, f"user,scope,text\n{rows}")]
    assert results == ["stored"] + ["unchanged"] * 11
