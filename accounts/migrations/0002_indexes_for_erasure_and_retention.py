import django.db.models.functions.comparison
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0001_initial'),
        ('audit', '0002_indexes_for_erasure_and_retention'),
    ]

    operations = [
        migrations.AlterField(
            model_name='pause',
            name='until',
            field=models.DateTimeField(db_index=True, null=True),
        ),
        migrations.AddIndex(
            model_name='hold',
            index=models.Index(condition=models.Q(('released_at', None)), fields=['tenant'], name='open_holds'),
        ),
        migrations.AddIndex(
            model_name='note',
            index=models.Index(django.db.models.functions.comparison.Coalesce('tenant', 'tenant'), models.F('created_at'), name='note_age'),
        ),
        migrations.AddIndex(
            model_name='pause',
            index=models.Index(condition=models.Q(('is_restriction', True)), fields=['tenant'], name='restrictions'),
        ),
    ]
