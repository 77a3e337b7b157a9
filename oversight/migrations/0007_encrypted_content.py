from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("oversight", "0006_encrypted_secret")]

    operations = [
        migrations.RemoveConstraint("importrow", "settled_row_has_no_content"),
        migrations.RenameField("importrow", "sealed", "encrypted_content"),
        migrations.AddConstraint(
            "importrow",
            models.CheckConstraint(
                condition=models.Q(result="waiting")
                | models.Q(encrypted_content="", person_key=""),
                name="settled_row_has_no_content",
            ),
        ),
    ]
