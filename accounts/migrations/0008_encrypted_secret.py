from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("accounts", "0007_oauth_tokens")]

    operations = [migrations.RenameField("provider", "sealed_secret", "encrypted_secret")]
