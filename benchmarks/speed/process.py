"""Starts Django in this process, on a store of its own. Import it before any model."""

import atexit
import os
import tempfile
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

import django

from tests.servers import empty_database

_stack = ExitStack()
atexit.register(_stack.close)
HOME = Path(_stack.enter_context(tempfile.TemporaryDirectory()), "home")
DATABASE_URL = _stack.enter_context(empty_database())

os.environ |= {
    "MEMORYADMIN_HOME": str(HOME),
    "DATABASE_URL": DATABASE_URL,
    "REDIS_URL": "",
    "MEMORYADMIN_LOG_LEVEL": "warning",
}
import_module("memoryadmin")
django.setup()
django.conf.settings.ALLOWED_HOSTS = ["testserver", "localhost"]
_startup = import_module("memoryadmin.startup")
_startup.prepare_database()
_stack.callback(_startup.disconnect)
