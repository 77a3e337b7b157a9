from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("facts", "0008_erased_but_not_yet_deleted")]

    operations = [migrations.RenameField("search", "sealed_wordings", "encrypted_wordings")]
