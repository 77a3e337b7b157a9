import uuid

import django.db.models.deletion
import django.db.models.manager
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_compliance_keys_and_email"),
        ("facts", "0004_subjects"),
    ]

    operations = [
        migrations.CreateModel(
            name="CitedTurn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("turn_id", models.UUIDField()),
            ],
            options={
                "default_related_name": "cited_turns",
            },
        ),
        migrations.CreateModel(
            name="Removal",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("erased", "Erased"),
                            ("stopped", "Stopped"),
                            ("rejected", "Rejected"),
                            ("cleared", "Cleared"),
                        ],
                        max_length=10,
                    ),
                ),
                ("person_key", models.CharField(blank=True, db_index=True, max_length=64)),
                (
                    "agent_id",
                    models.UUIDField(help_text="None: every agent of the person's.", null=True),
                ),
                (
                    "scope_id",
                    models.UUIDField(db_index=True, help_text="For a shared fact.", null=True),
                ),
                ("words", models.JSONField()),
                ("names", models.JSONField(default=list)),
                ("expires_at", models.DateTimeField(db_index=True, null=True)),
            ],
            options={
                "default_related_name": "removals",
            },
            managers=[
                ("across_tenants", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="Search",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("scope_id", models.UUIDField(help_text="Where the facts were kept.")),
                ("is_personal", models.BooleanField()),
                ("sealed_wordings", models.TextField(help_text="What it looks for, encrypted.")),
                (
                    "spared",
                    models.JSONField(
                        default=list, help_text="The keys of passages that are to stay."
                    ),
                ),
                (
                    "steps",
                    models.PositiveIntegerField(help_text="One for each wording and person."),
                ),
                ("due_at", models.DateTimeField(db_index=True)),
            ],
            options={
                "default_related_name": "searches",
            },
            managers=[
                ("across_tenants", django.db.models.manager.Manager()),
            ],
        ),
        migrations.AddField(
            model_name="dispute",
            name="raised_by",
            field=models.ForeignKey(
                help_text="A fact that a person wrote.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="facts.fact",
            ),
        ),
        migrations.AddField(
            model_name="factindex",
            name="is_withheld",
            field=models.BooleanField(
                default=False,
                help_text="From agents, until a search tells if it copies an erased fact.",
            ),
        ),
        migrations.AddIndex(
            model_name="factindex",
            index=models.Index(
                condition=models.Q(("is_withheld", True)), fields=["fact"], name="withheld"
            ),
        ),
        migrations.AddField(
            model_name="citedturn",
            name="fact",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, to="facts.fact"
            ),
        ),
        migrations.AddField(
            model_name="citedturn",
            name="proposal",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, to="facts.proposal"
            ),
        ),
        migrations.AddField(
            model_name="removal",
            name="tenant",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, to="accounts.tenant"
            ),
        ),
        migrations.AddField(
            model_name="search",
            name="erasure",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, to="facts.erasure"
            ),
        ),
        migrations.AddField(
            model_name="search",
            name="tenant",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, to="accounts.tenant"
            ),
        ),
    ]
