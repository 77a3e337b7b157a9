import logging
import threading

from celery import shared_task
from django.db import connection

from oversight.actions import deliveries

logger = logging.getLogger(__name__)

_couriers = threading.BoundedSemaphore(4)


@shared_task(every=2)
def deliver_webhooks() -> None:
    """In threads of its own, so that one slow endpoint does not hold up the others."""
    if deliveries.due().exists() and _couriers.acquire(blocking=False):
        threading.Thread(target=_deliver_aside, name="webhooks", daemon=True).start()


def _deliver_aside() -> None:
    try:
        deliveries.deliver_due()
    except Exception:  # Left to Python, it would be printed with its message.
        logger.exception("Delivering webhooks failed. It will be tried again.")
    finally:
        _couriers.release()
        connection.close()
