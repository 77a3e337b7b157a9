from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("oversight", "0004_split_rows_and_ignored_columns"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="export",
            name="oversight_e_status_0c530c_idx",
        ),
        migrations.RemoveField(
            model_name="export",
            name="due_at",
        ),
        migrations.AddIndex(
            model_name="export",
            index=models.Index(fields=["status"], name="export_status"),
        ),
    ]
