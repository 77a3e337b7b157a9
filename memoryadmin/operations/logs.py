"""Logs as JSON lines, with nothing in them that a caller sent.

Exceptions quote values, and libraries quote paths and headers. So an exception is logged as its
type, code and stack, and a library's message only if that library is known to quote nothing.
"""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from memoryadmin.operations import outages

request_id: ContextVar[str] = ContextVar("request_id", default="")

_OURS = (
    "memoryadmin",
    "oversight",
    "facts",
    "conversations",
    "accounts",
    "audit",
    "jobs",
    "sentences",
)
_ABOUT_CONNECTIONS = ("psycopg.pool", "celery.worker.consumer", "celery.beat", "kombu", "_granian")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _message(record),
            "pid": record.process,
            **getattr(record, "fields", {}),
        }
        if current := request_id.get():
            line["request_id"] = current
        if record.exc_info:
            line["errors"] = [_described(error) for error in outages.causes(record.exc_info[1])]
        return json.dumps(line)


def _message(record: logging.LogRecord) -> str:
    if record.name.startswith(_OURS):
        return record.getMessage()
    if record.name.startswith(_ABOUT_CONNECTIONS):
        return record.getMessage().partition("\n")[0]  # A traceback may follow.
    return f"Withheld; it was logged at {record.pathname}:{record.lineno}."


def _described(error: BaseException) -> dict[str, Any]:
    places = (
        f"{frame.f_globals.get('__name__')}:{number} in {frame.f_code.co_name}"
        for frame, number in traceback.walk_tb(error.__traceback__)
    )
    return {
        "type": f"{type(error).__module__}.{type(error).__qualname__}",
        "code": outages.code_of(error),
        "stack": list(dict.fromkeys(places)),  # Recursion, and middleware, repeat themselves.
    }
