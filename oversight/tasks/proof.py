"""Exports and checkpoints."""

from celery import shared_task

from audit import checkpoints
from oversight.actions import export_removal, export_writing


@shared_task(every=2)
def write_exports() -> None:
    waiting = export_writing.unfinished().order_by("created_at")
    export_writing.write_export.start(waiting.values_list("tenant", "pk"))


@shared_task(every=60)
def tidy_exports() -> None:
    export_removal.tidy()


@shared_task(every=300)
def sign_checkpoints() -> None:
    checkpoints.sign_due()
