from importlib import import_module

from django.apps import AppConfig


class FactsConfig(AppConfig):
    name = "facts"

    def ready(self) -> None:
        import_module("facts.actions.replay")
        import_module("facts.erasure.departures")
