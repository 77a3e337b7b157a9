from django.core.management import call_command
from django.db import migrations


def create_cache_table(apps, schema_editor):
    alias = schema_editor.connection.alias
    call_command("createcachetable", "shared_cache", database=alias, verbosity=0)


class Migration(migrations.Migration):
    """The cache that processes share when there is no Redis."""

    initial = True
    operations = [migrations.RunPython(create_cache_table, migrations.RunPython.noop)]
