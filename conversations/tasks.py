from celery import shared_task

from conversations.actions import summarise


@shared_task(every=5)
def write_summaries() -> None:
    summarise.summarise_due()
