import uuid

import django.db.models.deletion
import django.db.models.manager
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_compliance_keys_and_email"),
        ("conversations", "0005_fingerprints_of_kept_turns"),
    ]

    operations = [
        migrations.CreateModel(
            name="Unsearched",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("search_id", models.UUIDField(db_index=True)),
                (
                    "before",
                    models.DateTimeField(
                        help_text="What came later is neither searched nor hidden."
                    ),
                ),
                ("steps_left", models.PositiveIntegerField()),
                (
                    "is_hidden",
                    models.BooleanField(
                        default=False, help_text="The search outlasted its request."
                    ),
                ),
            ],
            options={
                "default_related_name": "unsearched",
            },
            managers=[
                ("across_tenants", django.db.models.manager.Manager()),
            ],
        ),
        migrations.RemoveField(
            model_name="conversation",
            name="reread_by",
        ),
        migrations.AddField(
            model_name="conversation",
            name="is_confiding",
            field=models.BooleanField(default=False, help_text="The person's last turn was."),
        ),
        migrations.AddField(
            model_name="conversation",
            name="paused_at",
            field=models.DateTimeField(help_text="Their last turn in a private pause.", null=True),
        ),
        migrations.AddField(
            model_name="conversation",
            name="unkept_reply_after",
            field=models.PositiveIntegerField(
                help_text="The reply to this turn was in flight during that erasure.", null=True
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="encoded_by",
            field=models.CharField(blank=True, db_index=True, max_length=255),
        ),
        migrations.AddField(
            model_name="turn",
            name="is_off_record",
            field=models.BooleanField(
                default=False,
                help_text="It was said in confidence or while not learning, or answers that.",
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="vectors",
            field=models.BinaryField(default=b"", help_text="For an erasure's search."),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                condition=models.Q(("is_off_record", True)),
                fields=["conversation"],
                name="off_record",
            ),
        ),
        migrations.AddField(
            model_name="unsearched",
            name="person",
            field=models.ForeignKey(
                help_text="None: agents' jobs.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                to="accounts.person",
            ),
        ),
        migrations.AddField(
            model_name="unsearched",
            name="tenant",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, to="accounts.tenant"
            ),
        ),
    ]
