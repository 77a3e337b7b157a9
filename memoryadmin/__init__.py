"""A self-hosted memory server for AI agents, with people in charge."""

# Imported first, so that every `shared_task` belongs to this app.
from memoryadmin.celery import app as celery_app

__all__ = ["celery_app"]
