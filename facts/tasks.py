"""Periodic work. `every` is in seconds; the Celery app builds its schedule from it."""

from celery import shared_task

from audit import recovery
from facts.erasure import compaction, encoding, search
from facts.learning import extract
from facts.upkeep import reindex, rescan, retention


@shared_task(every=600)
def keep_up() -> None:
    recovery.catch_up_everywhere()
    now = retention.steady_now()
    retention.retire_expired(now)
    retention.erase_retired(now)
    retention.lapse_proposals(now)
    retention.apply_retention(now)
    retention.drop_spent_rows(now)


@shared_task(every=5)
def extract_facts() -> None:
    extract.extract_due()


@shared_task(every=5)
def rescan_facts() -> None:
    rescan.rescan_due()


@shared_task(every=10)
def reread_facts() -> None:
    reindex.reread_facts()


@shared_task(every=2)
def search_for_copies() -> None:
    search.continue_due()


@shared_task(every=10)
def encode_turns() -> None:
    encoding.encode_turns()


@shared_task(every=10)
def scrub_files() -> None:
    compaction.scrub_when_rested()
