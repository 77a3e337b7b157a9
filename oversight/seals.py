"""A seal shows that an entry of a download is as a trusted server wrote it, for that person.

It covers the entry's list too: what a reviewer approved for a team, is not the person's own word.
It is made with the key that signs checkpoints, so rotating the server's secret spoils none.
"""

import hashlib
import json
from typing import Any

from audit.signing import Keyring, Signer, Statement, Unproven


def sealed(signer: Signer, user: str, listed_in: str, entry: dict[str, Any]) -> dict[str, Any]:
    signed = signer.sign(_statement(user, listed_in, entry))
    return entry | {"seal": f"{signed['key']}.{signed['signature']}"}


def is_sealed(keys: Keyring, user: object, listed_in: str, entry: dict[str, Any]) -> bool:
    key, _dot, signature = str(entry.get("seal")).partition(".")
    try:
        keys.check(_statement(user, listed_in, entry) | {"key": key, "signature": signature})
    except (Unproven, RecursionError):
        return False
    return True


def _statement(user: object, listed_in: str, entry: dict[str, Any]) -> Statement:
    content = json.dumps([user, listed_in, _without_blanks(entry | {"seal": None})], sort_keys=True)
    return {"kind": "download entry", "digest": hashlib.sha256(content.encode()).hexdigest()}


def _without_blanks(value: Any) -> Any:
    """A CSV cell cannot tell null from empty."""
    if isinstance(value, dict):
        return {name: _without_blanks(v) for name, v in value.items() if v not in (None, "")}
    return list(map(_without_blanks, value)) if isinstance(value, list) else value
