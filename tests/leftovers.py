"""Looking for text everywhere that the server keeps anything."""

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection


def tables_holding(text):
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            if text.lower() in str(cursor.fetchall()).lower():
                found.add(table)
    if any(text.lower() in str(s.get_decoded()).lower() for s in Session.objects.all()):
        found.add("django_session")
    return found


def files_holding(text, folder=None):
    files = (path for path in (folder or settings.HOME).rglob("*") if path.is_file())
    return {path.name for path in files if text.lower().encode() in path.read_bytes().lower()}
