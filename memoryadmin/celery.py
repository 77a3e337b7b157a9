import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryadmin.settings")

app = Celery("memoryadmin")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@app.on_after_finalize.connect
def schedule_periodic_tasks(sender: Celery, **signal: object) -> None:
    """A task declared with `every=SECONDS` runs that often. A run that is overtaken is dropped."""
    sender.loader.import_default_modules()
    for name, task in list(sender.tasks.items()):
        if every := getattr(task, "every", None):
            sender.add_periodic_task(every, task.s(), name=name, expires=every)
