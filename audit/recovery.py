"""Applying the journal to a database that lacks some of it, as one does after a restore.

Every writer catches up when it takes the lock, and every reader when its credential is checked.
So whatever put the database back, nothing that was erased or revoked since is served.
"""

from uuid import UUID

from audit import journal, lock
from audit.models import Chain, Event
from audit.vocabulary import Action, Via


def is_behind(chain: Chain) -> bool:
    """Whether the journal has entries that this row of the database has not counted."""
    return journal.size(chain.pk) > chain.journal_position


def catch_up(chain: Chain) -> bool:
    """Apply what the database lacks. Returns True if rows read before may now be stale.

    A write that is about to commit also looks like this, so the call waits for it.
    """
    if not is_behind(chain) or lock.held(chain.pk):
        return False
    if is_behind(Chain.objects.get(pk=chain.pk)):  # Or it has committed, and no lock is needed.
        with lock.acquire(chain.pk) as held:
            replay_journal(held)
    return True


def catch_up_everywhere() -> None:
    for chain in list(Chain.objects.all()):
        catch_up(chain)


def replay_journal(held: lock.Lock) -> None:
    """Apply the entries that the database lacks, if any, and record how many there were."""
    chain = held.chain
    if not is_behind(chain):
        return
    count = journal.replay(chain.pk, chain.journal_position)
    held.journal_entries.clear()  # Replaying queued them again, and the file has them already.
    chain.journal_position = journal.size(chain.pk)
    if count:
        details = {"entries": count}
        held.append(Event(action=Action.JOURNAL_REPLAYED, via=Via.SYSTEM, details=details))
    chain.save(force_update=True)  # Now, for whatever reads the chain's row under this lock.


def incomplete_journals() -> dict[UUID, int]:
    """The chains whose journal is shorter than the database has counted, with that count."""
    counted = Chain.objects.filter(journal_position__gt=0).values_list("pk", "journal_position")
    return {pk: position for pk, position in counted if journal.is_incomplete(pk, position)}


def accept_loss(chain_id: UUID) -> None:
    """Let an incomplete journal be written to again.

    The loss is itself journalled, so a restore from before it records the same event again.
    """
    with lock.acquire(chain_id) as held:
        journal.pad(chain_id, held.chain.journal_position)
        held.journal_entries.append(entry := {"action": Action.JOURNAL_LOST})
        _record_loss(chain_id, entry)


@journal.replays(Action.JOURNAL_LOST)
def _record_loss(chain_id: UUID, entry: journal.Entry) -> None:
    held = lock.held(chain_id)
    assert held
    held.append(Event(action=Action.JOURNAL_LOST, via=Via.SYSTEM))
