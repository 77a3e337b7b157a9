from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("oversight", "0001_initial"),
    ]

    operations = [
        migrations.RenameField(model_name="importrow", old_name="fact_id", new_name="target"),
        migrations.AddField(
            model_name="importrow",
            name="kind",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (1, "Pause"),
                    (2, "Name"),
                    (3, "Conversation"),
                    (4, "Run trace"),
                    (5, "Fact"),
                    (6, "Personal fact"),
                    (7, "Shared fact"),
                    (8, "Proposal"),
                ],
                default=5,
            ),
        ),
        migrations.AlterField(
            model_name="importrow",
            name="target",
            field=models.UUIDField(help_text="The fact or pause that it became.", null=True),
        ),
    ]
