"""The `memoryadmin` command, which is `manage.py` installed."""

import io
import os
import signal
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from memoryadmin import home


def main() -> None:
    os.umask(0o077)  # What we write holds people's memory.
    if isinstance(sys.stdout, io.TextIOWrapper):  # As on stderr: escape what the locale lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.argv[1:2] == ["serve"] and "--demo" in sys.argv:
        home.switch_to_demo()
    if sys.argv[1:2] in (["backup"], ["restore"]):  # So that they remove their working copies.
        signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(str(error))
