from celery import shared_task

from imports import actions


@shared_task(every=2)
def advance_imports() -> None:
    due = actions.due().values_list("tenant", "pk")
    actions.advance_strand.start((*ids, strand) for ids in due for strand in range(actions.STRANDS))
