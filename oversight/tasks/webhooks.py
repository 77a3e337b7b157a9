import threading

from celery import shared_task
from django.conf import settings
from django.db import connection

from oversight.actions import deliveries

_couriers = threading.BoundedSemaphore(4)


@shared_task(every=2)
def deliver_webhooks() -> None:
    if not settings.CELERY_TASK_ALWAYS_EAGER:
        deliveries.deliver_due()
    # Embedded, every task shares the beat's thread, which must not wait for anyone's endpoint.
    elif deliveries.due().exists() and _couriers.acquire(blocking=False):
        threading.Thread(target=_deliver_aside, name="webhooks", daemon=True).start()


def _deliver_aside() -> None:
    try:
        deliveries.deliver_due()
    finally:
        _couriers.release()
        connection.close()
