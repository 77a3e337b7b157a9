from celery import shared_task

from oversight.actions import deliveries


@shared_task(every=2)
def deliver_webhooks() -> None:
    deliveries.deliver.start(deliveries.due().order_by("due_at").values_list("tenant", "pk"))
