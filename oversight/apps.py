from importlib import import_module

from django.apps import AppConfig


class OversightConfig(AppConfig):
    name = "oversight"

    def ready(self) -> None:
        import_module("oversight.actions.export_removal")
        import_module("oversight.actions.requests")
