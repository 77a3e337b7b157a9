"""Periodic work, one file per subject. Importing a file here registers its tasks."""

from oversight.tasks import proof, webhooks

__all__ = ["proof", "webhooks"]
