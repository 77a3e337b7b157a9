from importlib import import_module

from django.apps import AppConfig


class OversightConfig(AppConfig):
    name = "oversight"

    def ready(self) -> None:
        import_module("oversight.actions.exports")
        import_module("oversight.imports.erasing")
