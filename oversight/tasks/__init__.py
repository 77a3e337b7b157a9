"""Periodic work, one file per subject. Importing a file here registers its tasks."""

from oversight.tasks import imports, proof, webhooks

__all__ = ["imports", "proof", "webhooks"]
