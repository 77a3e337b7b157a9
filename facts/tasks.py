"""Periodic work. `every` is in seconds; the Celery app builds its schedule from it."""

from celery import shared_task

from audit import chain
from facts.actions import extract, rescan, scrub, upkeep


@shared_task(every=600)
def keep_up() -> None:
    chain.catch_up_everywhere()
    now = upkeep.steady_now()
    upkeep.retire_expired(now)
    upkeep.erase_retired(now)
    upkeep.lapse_proposals(now)
    upkeep.apply_retention(now)
    upkeep.drop_spent_rows(now)


@shared_task(every=5)
def extract_facts() -> None:
    extract.extract_due()


@shared_task(every=5)
def rescan_facts() -> None:
    rescan.rescan_due()


@shared_task(every=10)
def reread_facts() -> None:
    upkeep.reread_facts()


@shared_task(every=10)
def scrub_files() -> None:
    scrub.scrub_when_rested()
