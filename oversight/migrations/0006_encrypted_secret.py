from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("oversight", "0005_exports_are_leased_as_jobs")]

    operations = [migrations.RenameField("webhook", "sealed_secret", "encrypted_secret")]
