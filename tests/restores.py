from contextlib import contextmanager

from django.db import transaction

from audit import recovery


@contextmanager
def lost_to_a_restore():
    """The database goes back to before the block, and then catches up with the journal."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    recovery.catch_up_everywhere()
