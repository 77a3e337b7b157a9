from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0008_encrypted_secret")]

    operations = [
        migrations.AddField(
            "tenant",
            "erased_at",
            models.DateTimeField(
                editable=False, help_text="A later step deletes the row.", null=True
            ),
        )
    ]
