from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class MemoryadminConfig(AppConfig):
    name = "memoryadmin"

    def ready(self) -> None:
        from memoryadmin.operations import data_folder

        accounts = apps.get_app_config("accounts")
        post_migrate.connect(data_folder.make_first_secret, sender=accounts)
