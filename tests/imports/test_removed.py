"""Importing a file again brings back nothing that its person has removed."""

from datetime import timedelta

import pytest
from django.utils import timezone

from facts.actions import lifetime
from facts.erasure import erase
from tests.imports.running import run


@pytest.mark.parametrize(
    "rows",
    [
        "Lives in Oslo.,,\nThe user lives in Oslo.,,",
        "Lives in Oslo.,home,2026-05-01\nLives in Lisbon.,home,2026-01-01",
        "Lives in Lisbon.,home,2026-01-01\nLives in Oslo.,home,2026-05-01",
    ],
)
@pytest.mark.parametrize("remove", [erase.erase_fact, lifetime.stop_using])
def test_no_other_row_takes_the_place_of_a_removed_fact(acme, rows, remove):
    file = f"text,topic,said_at\n{rows}\n"
    run(acme, file, user="ana", agent="helper")
    remove(acme.actor("ana"), acme.tenant.facts.get().pk)
    run(acme, file, user="ana", agent="helper")
    assert acme.token().texts() == []


@pytest.mark.parametrize(("hours", "outcome"), [(-1, "refused erased"), (1, "held erased")])
@pytest.mark.parametrize("remove", [erase.erase_fact, lifetime.stop_using])
def test_no_date_in_a_file_shows_that_a_fact_was_said_again(
    acme, time_machine, remove, hours, outcome
):
    remove(acme.actor("ana"), acme.token().store("Lives in Oslo."))
    dated = timezone.now() + timedelta(hours=hours)
    time_machine.move_to(timezone.now() + timedelta(days=1))
    assert run(acme, f"text,updated_at\nThe user lives in Oslo.,{dated}\n") == [outcome]
