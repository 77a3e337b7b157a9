from importlib import import_module

from django.apps import AppConfig

# Signal receivers, and what the journal needs to apply this area's revocations after a restore.
REGISTERING = (
    "memoryadmin.signin.auditing",
    "accounts.actions.sign_on",
    "oversight.actions.webhooks",
)


class SignInConfig(AppConfig):
    name = "memoryadmin.signin"

    def ready(self) -> None:
        for module in REGISTERING:
            import_module(module)
