"""Encrypting again, under the newest secret, everything that the database keeps encrypted."""

from typing import Any

from allauth.mfa.models import Authenticator
from cryptography.fernet import InvalidToken
from django.db import transaction
from django.db.models import Model

from accounts import encryption
from accounts.errors import Problem
from accounts.models import Provider, Tenant
from facts.models import Search
from oversight.models import ImportRow, Webhook

ENCRYPTED_COLUMNS: dict[type[Model], str] = {
    Tenant: "pepper",
    Provider: "encrypted_secret",
    Webhook: "encrypted_secret",
    ImportRow: "encrypted_content",
    Search: "encrypted_wordings",
    Authenticator: "data",
}
_ENCRYPTED_BY_ALLAUTH = ("secret", "seed")


def reencrypt_everything() -> int:
    """Row by row, so that it can run beside a server, and be stopped and run again."""
    return sum(_reencrypt_column(model, column) for model, column in ENCRYPTED_COLUMNS.items())


def _reencrypt_column(model: type[Model], column: str) -> int:
    rows = model._base_manager.exclude(**{column: ""})
    count = 0
    for pk in list(rows.values_list("pk", flat=True)):
        with transaction.atomic():
            row = rows.filter(pk=pk)
            for value in row.select_for_update(no_key=True).values_list(column, flat=True):
                try:
                    count += row.update(**{column: _reencrypted(value)})
                except InvalidToken:
                    raise Problem(f"No secret opens {model._meta.label} {pk}.") from None
    return count


def _reencrypted(value: Any) -> Any:
    if isinstance(value, dict):
        return value | {
            key: _reencrypted(value[key]) for key in _ENCRYPTED_BY_ALLAUTH if key in value
        }
    return encryption.encrypt(encryption.decrypt(value))
