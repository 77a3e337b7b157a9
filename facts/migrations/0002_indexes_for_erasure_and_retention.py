import django.db.models.functions.comparison
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0002_indexes_for_erasure_and_retention'),
        ('facts', '0001_initial'),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='recall',
            name='facts_recal_created_ca48c8_idx',
        ),
        migrations.AddIndex(
            model_name='recall',
            index=models.Index(django.db.models.functions.comparison.Coalesce('tenant', 'tenant'), models.F('created_at'), name='recall_age'),
        ),
    ]
