from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("facts", "0002_indexes_for_erasure_and_retention"),
    ]

    operations = [
        migrations.AddField(
            model_name="proposal",
            name="past",
            field=models.JSONField(help_text="An imported fact's versions and keeping.", null=True),
        ),
    ]
