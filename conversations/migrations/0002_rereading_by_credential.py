from django.db import migrations, models
from django.db.models import Case, F, When
from django.db.models.functions import Now


def carry_over(apps, schema_editor):
    conversations = apps.get_model("conversations", "Conversation")._default_manager
    conversations.filter(revision__gt=1).update(
        erased_revision=F("revision"), erased_at=Case(When(needs_rereading=True, then=Now()))
    )


class Migration(migrations.Migration):
    dependencies = [("conversations", "0001_initial")]

    operations = [
        migrations.AddField(
            "conversation",
            "erased_revision",
            models.PositiveIntegerField(default=1, help_text="As an erasure left it."),
        ),
        migrations.AddField(
            "conversation",
            "erased_at",
            models.DateTimeField(null=True, help_text="When an erasure last touched it."),
        ),
        migrations.AddField(
            "conversation",
            "reread_by",
            models.JSONField(default=list, help_text="Credentials that have read it since."),
        ),
        migrations.AlterField(
            "conversation",
            "revision",
            models.PositiveIntegerField(
                default=1, help_text="Raised by each erasure, and each change of state or mode."
            ),
        ),
        migrations.RunPython(carry_over),
        migrations.RemoveField("conversation", "needs_rereading"),
    ]
