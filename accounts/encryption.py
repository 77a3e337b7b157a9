"""Encryption, under the server's secret, for the few values that must be read back."""

import base64
from functools import cache

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.utils.crypto import salted_hmac


def encrypt(value: str) -> str:
    return _cipher(settings.SECRET_KEY).encrypt(value.encode()).decode()


def decrypt(encrypted: str) -> str:
    try:
        return (
            _cipher(settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS).decrypt(encrypted).decode()
        )
    except InvalidToken:  # The secret may have been rotated since this request or task began.
        return _cipher(*(settings.HOME / "secret").read_text().split()).decrypt(encrypted).decode()


@cache
def _cipher(*secrets: str) -> MultiFernet:
    # The salt is part of every stored value's key, so it never changes.
    keys = (salted_hmac("accounts.sealing", "", s, algorithm="sha256").digest() for s in secrets)
    return MultiFernet(Fernet(base64.urlsafe_b64encode(key)) for key in keys)
