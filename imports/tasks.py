import time

from celery import shared_task

from imports import actions

# After this long, look again for imports that have fallen due.
TURN_SECONDS = 10


@shared_task(every=2)
def advance_imports() -> None:
    """Give each import that is due a slice in turn, so that a big one holds up no other."""
    ends = time.monotonic() + TURN_SECONDS
    busy = list(actions.due())
    while busy and time.monotonic() < ends:
        busy = [batch for batch in busy if actions.advance(batch)]
