"""How events are hashed. Free of Django, so that an export can be checked without a database."""

import hashlib
import hmac
from collections.abc import Mapping
from typing import Any

import rfc8785

FORMAT = 1
GENESIS = "0" * 64


def event_hash(body: Mapping[str, Any]) -> str:
    return hashlib.sha256(rfc8785.dumps(dict(body))).hexdigest()


def commitment(key: str, content: Any) -> str:
    """A keyed hash of a fact's text, for its event. With the key erased, it reveals nothing."""
    return hmac.digest(key.encode(), rfc8785.dumps(content), "sha256").hex()
