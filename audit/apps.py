from django.apps import AppConfig
from django.db.models.signals import post_migrate

from audit import triggers


class AuditConfig(AppConfig):
    name = "audit"

    def ready(self) -> None:
        # Not in a migration: SQLite drops a table's triggers whenever a migration remakes it.
        post_migrate.connect(triggers.install, sender=self)
