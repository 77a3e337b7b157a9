import django.db.models.deletion
import django.db.models.manager
import django.utils.timezone
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Export',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('via', models.CharField(max_length=20)),
                ('format', models.CharField(choices=[('csv', 'CSV'), ('jsonl', 'JSON Lines')], max_length=5)),
                ('filters', models.JSONField(default=dict, help_text='Our own ids, codes and times.')),
                ('with_text', models.BooleanField(default=False)),
                ('chain_length', models.PositiveBigIntegerField()),
                ('chain_head', models.CharField(max_length=64)),
                ('status', models.CharField(choices=[('waiting', 'Waiting'), ('writing', 'Being made'), ('ready', 'Ready'), ('expired', 'Expired'), ('erased', 'Removed by an erasure'), ('removed', 'Removed'), ('failed', 'Failed')], default='waiting', max_length=10)),
                ('attempt', models.PositiveSmallIntegerField(default=0, help_text='Only the latest may write.')),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now, help_text='When a worker may take it up, or take it over.')),
                ('done', models.PositiveBigIntegerField(default=0)),
                ('total', models.PositiveBigIntegerField(null=True)),
                ('size', models.PositiveBigIntegerField(null=True)),
                ('expires_at', models.DateTimeField(null=True)),
                ('requester', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, to='accounts.person')),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'exports',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('format', models.CharField(choices=[('download', "A person's download"), ('csv', 'CSV'), ('json', 'JSON'), ('mem0', 'mem0 export')], max_length=10)),
                ('columns', models.JSONField(default=list, help_text='Those of our fields that the file has.')),
                ('status', models.CharField(choices=[('checking', 'Checking'), ('ready', 'Ready to import'), ('running', 'Importing'), ('done', 'Finished'), ('cancelled', 'Cancelled')], default='checking', max_length=10)),
                ('due_at', models.DateTimeField(db_index=True, null=True)),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'imports',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='ImportRow',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('number', models.PositiveIntegerField()),
                ('sealed', models.TextField(blank=True)),
                ('person_key', models.CharField(blank=True, max_length=64)),
                ('scope_id', models.UUIDField(help_text='The shared scope that it is bound for.', null=True)),
                ('is_checked', models.BooleanField(default=False)),
                ('result', models.CharField(choices=[('waiting', 'Ready'), ('stored', 'Stored'), ('updated', 'Updated'), ('unchanged', 'Unchanged'), ('held', 'Held'), ('refused', 'Refused'), ('invalid', 'Unreadable'), ('skipped', 'Skipped')], default='waiting', max_length=10)),
                ('reasons', models.JSONField(default=list)),
                ('fact_id', models.UUIDField(null=True)),
                ('batch', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='rows', to='oversight.import')),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'import_rows',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Mention',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('named', models.UUIDField(db_index=True)),
                ('was_read', models.BooleanField(default=False, help_text='The person was told of the export.')),
                ('export', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='mentions', to='oversight.export')),
            ],
        ),
        migrations.CreateModel(
            name='PersonRequest',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('subject', models.UUIDField(db_index=True)),
                ('kind', models.CharField(choices=[('access', 'Access'), ('correction', 'Correction'), ('restriction', 'Restriction'), ('erasure', 'Erasure')], max_length=12)),
                ('received_on', models.DateField()),
                ('due_on', models.DateField()),
                ('outcome', models.CharField(blank=True, choices=[('completed', 'Completed'), ('refused', 'Refused'), ('withdrawn', 'Withdrawn')], max_length=10)),
                ('closed_at', models.DateTimeField(null=True)),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'verbose_name': 'request',
                'default_related_name': 'person_requests',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Webhook',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('url', models.CharField(max_length=500)),
                ('sealed_secret', models.TextField()),
                ('actions', models.JSONField()),
                ('position', models.PositiveBigIntegerField(help_text='The last event that it is done with.')),
                ('due_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('delivered_at', models.DateTimeField(null=True)),
                ('failures', models.PositiveIntegerField(default=0, help_text='Since the last delivery.')),
                ('failure', models.CharField(blank=True, help_text='A status, or a `Failure`.', max_length=20)),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'webhooks',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.AddIndex(
            model_name='export',
            index=models.Index(fields=['status', 'due_at'], name='oversight_e_status_0c530c_idx'),
        ),
        migrations.AddIndex(
            model_name='importrow',
            index=models.Index(condition=models.Q(('result', 'waiting')), fields=['tenant', 'person_key'], name='import_row_waiting'),
        ),
        migrations.AddConstraint(
            model_name='importrow',
            constraint=models.UniqueConstraint(fields=('batch', 'number'), name='import_row_number'),
        ),
        migrations.AddConstraint(
            model_name='importrow',
            constraint=models.CheckConstraint(condition=models.Q(('result', 'waiting'), models.Q(('person_key', ''), ('sealed', '')), _connector='OR'), name='settled_row_has_no_content'),
        ),
        migrations.AddConstraint(
            model_name='mention',
            constraint=models.UniqueConstraint(fields=('export', 'named'), name='one_mention'),
        ),
        migrations.AddIndex(
            model_name='personrequest',
            index=models.Index(fields=['tenant', 'closed_at', 'due_on'], name='oversight_p_tenant__bb9b25_idx'),
        ),
        migrations.AddConstraint(
            model_name='personrequest',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('closed_at', None), ('outcome', '')), models.Q(('closed_at__isnull', False), models.Q(('outcome', ''), _negated=True)), _connector='OR'), name='closed_with_an_outcome'),
        ),
    ]
