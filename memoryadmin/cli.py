"""The `memoryadmin` command, which is `manage.py` installed."""

import io
import os
import sys

from django.core.management import execute_from_command_line

from memoryadmin import home


def main() -> None:
    os.umask(0o077)  # What we write holds people's memory.
    if isinstance(sys.stdout, io.TextIOWrapper):  # As on stderr: escape what the locale lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.argv[1:2] == ["serve"] and "--demo" in sys.argv:
        home.switch_to_demo()
    execute_from_command_line(sys.argv)
