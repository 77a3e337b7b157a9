import django.db.models.deletion
import django.db.models.functions.comparison
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0002_indexes_for_erasure_and_retention'),
        ('conversations', '0002_rereading_by_credential'),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='step',
            name='conversatio_created_85d4e0_idx',
        ),
        migrations.RemoveIndex(
            model_name='turn',
            name='conversatio_created_b7cc89_idx',
        ),
        migrations.AlterField(
            model_name='conversation',
            name='active_at',
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AlterField(
            model_name='conversation',
            name='person',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, to='accounts.person'),
        ),
        migrations.AlterField(
            model_name='step',
            name='person',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, to='accounts.person'),
        ),
        migrations.AlterField(
            model_name='step',
            name='run_id',
            field=models.UUIDField(help_text='`Actor.private_id(run)`.'),
        ),
        migrations.AddIndex(
            model_name='conversation',
            index=models.Index(fields=['person', 'agent'], name='conversation_owner'),
        ),
        migrations.AddIndex(
            model_name='conversation',
            index=models.Index(django.db.models.functions.comparison.Coalesce('tenant', 'tenant'), models.F('active_at'), name='conversation_age'),
        ),
        migrations.AddIndex(
            model_name='step',
            index=models.Index(fields=['person', 'agent', 'run_id'], name='step_owner'),
        ),
        migrations.AddIndex(
            model_name='step',
            index=models.Index(django.db.models.functions.comparison.Coalesce('tenant', 'tenant'), models.F('created_at'), name='step_age'),
        ),
        migrations.AddIndex(
            model_name='turn',
            index=models.Index(django.db.models.functions.comparison.Coalesce('tenant', 'tenant'), models.F('created_at'), name='turn_age'),
        ),
    ]
