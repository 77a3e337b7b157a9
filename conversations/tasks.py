from celery import shared_task
from django.conf import settings

from conversations.actions import jobs, summarise


@shared_task(every=5)
def write_summaries() -> None:
    if settings.LANGUAGE_MODEL:
        summarise.write_summary.start(jobs.due("summary_due_at"))
