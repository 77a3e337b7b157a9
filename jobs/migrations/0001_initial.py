import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        help_text="Made from the next three, so none doubles.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("task", models.CharField(max_length=100)),
                ("tenant_id", models.UUIDField()),
                ("ids", models.JSONField(help_text="The task's arguments. Never text.")),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "held_until",
                    models.DateTimeField(
                        default=django.utils.timezone.now,
                        help_text="Until then, its message is on its way or it is running.",
                    ),
                ),
                (
                    "lease",
                    models.UUIDField(help_text="Names the run that may finish it.", null=True),
                ),
                (
                    "attempts",
                    models.PositiveIntegerField(
                        default=0, help_text="Since it last made progress."
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["task", "tenant_id", "due_at"], name="job_next")],
            },
        ),
    ]
