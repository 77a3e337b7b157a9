"""Periodic tasks. Most only find what is due and start a job for each part of it."""

from celery import shared_task

from accounts.models import Tenant
from audit.models import Chain
from conversations.actions import jobs
from facts.erasure import compaction, encoding, search, tenants, wholes
from facts.learning import extract
from facts.reader import reader
from facts.upkeep import reindex, rescan, retention


@shared_task(every=600)
def keep_up() -> None:
    now = retention.steady_now()
    retention.keep_up_tenant.start(Chain.objects.values_list("pk"))
    retention.drop_spent_rows(now)


@shared_task(every=5)
def extract_facts() -> None:
    if reader().models:
        extract.learn_from_turn.start(jobs.due("extraction_due_at"))


@shared_task(every=5)
def rescan_facts() -> None:
    rescan.plan.start(Tenant.objects.filter(rescan_due_at__isnull=False).values_list("pk"))
    rescan.start_chunks()


@shared_task(every=10)
def reread_facts() -> None:
    if reader().models:
        reindex.reread.top_up(reindex.stale(), reindex.CHUNK)


@shared_task(every=2)
def search_for_copies() -> None:
    search.continue_search.start(search.due().values_list("tenant", "pk"))


@shared_task(every=2)
def finish_erasures() -> None:
    wholes.carry_on.start(wholes.due().values_list("tenant", "pk"))
    tenants.carry_on.start(tenants.due().values_list("pk"))


@shared_task(every=10)
def encode_turns() -> None:
    if reader().models:
        encoding.encode.top_up(encoding.stale(), encoding.CHUNK)


@shared_task(every=10)
def scrub_files() -> None:
    compaction.scrub_when_rested()
