from django.db import migrations
from django.utils.crypto import salted_hmac

from database.batches import each_row


def add_fingerprints(apps, schema_editor):
    Conversation = apps.get_model("conversations", "Conversation")
    Fingerprint = apps.get_model("conversations", "Fingerprint")
    for row in each_row(Conversation.across_tenants.select_related("person", "agent")):
        Fingerprint.across_tenants.bulk_create(
            Fingerprint(
                tenant_id=row.tenant_id,
                person=row.person,
                conversation_key=row.pk,
                number=turn.number,
                is_persons=turn.role == "user",
                digest=digest(row, turn),
                created_at=turn.created_at,
            )
            for turn in each_row(row.turns.all(), "number")
        )


def digest(row, turn):
    message = f"{turn.role}\0{' '.join(turn.text.split())}"
    salt = (row.person or row.agent).salt
    keyed = salted_hmac(row.agent.pk.hex, message, salt, algorithm="sha256")
    return int.from_bytes(keyed.digest()[:8]) >> 1


class Migration(migrations.Migration):
    dependencies = [("conversations", "0004_fingerprints_and_learning")]

    operations = [migrations.RunPython(add_fingerprints, migrations.RunPython.noop)]
