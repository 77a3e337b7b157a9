"""How deep JSON from outside may be, whichever way it comes in."""

from typing import Any

MAX_DEPTH = 16


def is_too_deep(value: Any, levels: int = MAX_DEPTH) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(is_too_deep(item, levels - 1) for item in items)
