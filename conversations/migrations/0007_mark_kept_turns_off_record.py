from django.db import migrations

from database.batches import each_row
from sentences.confidence import confides


def mark(apps, schema_editor):
    """Turns said in confidence or while not learning, and the reply to each confidence."""
    turns = apps.get_model("conversations", "Turn")._default_manager
    turns.exclude(mode="normal").update(is_off_record=True)
    said = turns.filter(role="user", mode="normal").values_list("conversation", "number", "text")
    for key, number in [(key, number) for key, number, text in each_row(said) if confides(text)]:
        exchange = turns.filter(conversation=key, number__in=(number, number + 1))
        exchange.exclude(role="user", number=number + 1).update(is_off_record=True)


class Migration(migrations.Migration):
    dependencies = [("conversations", "0006_off_record_and_searches")]

    operations = [migrations.RunPython(mark, migrations.RunPython.noop)]
