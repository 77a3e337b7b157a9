from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0005_branding"),
    ]

    operations = [
        migrations.AddField(
            model_name="tenant",
            name="rescan_skips_model",
            field=models.BooleanField(default=False, editable=False),
        ),
    ]
