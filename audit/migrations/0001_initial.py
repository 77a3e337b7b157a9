import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Chain',
            fields=[
                ('id', models.UUIDField(primary_key=True, serialize=False)),
                ('length', models.PositiveBigIntegerField(default=0)),
                ('head', models.CharField(default='0000000000000000000000000000000000000000000000000000000000000000', max_length=64)),
                ('journal_position', models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sequence', models.PositiveBigIntegerField()),
                ('format', models.PositiveSmallIntegerField(default=1)),
                ('at', models.DateTimeField()),
                ('action', models.CharField(max_length=40)),
                ('via', models.CharField(max_length=20)),
                ('person', models.UUIDField(help_text='Who acted, or was acted for.', null=True)),
                ('agent', models.UUIDField(null=True)),
                ('credential', models.UUIDField(null=True)),
                ('subject', models.UUIDField(help_text='Whose memory or access it concerns.', null=True)),
                ('scope', models.UUIDField(null=True)),
                ('target', models.UUIDField(help_text='The fact, proposal, key or other object.', null=True)),
                ('version', models.PositiveIntegerField(null=True)),
                ('source', models.UUIDField(help_text='The conversation or run.', null=True)),
                ('expires_at', models.DateTimeField(null=True)),
                ('reason', models.CharField(blank=True, max_length=40)),
                ('details', models.JSONField(default=dict)),
                ('commitment', models.CharField(blank=True, max_length=64)),
                ('previous', models.CharField(max_length=64)),
                ('hash', models.CharField(max_length=64)),
                ('chain', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='events', to='audit.chain')),
            ],
            options={
                'indexes': [models.Index(fields=['target', 'sequence'], name='audit_event_target_b2500f_idx'), models.Index(fields=['subject', 'sequence'], name='audit_event_subject_2bebe5_idx'), models.Index(fields=['chain', 'at'], name='audit_event_chain_i_bce4a4_idx')],
                'constraints': [models.UniqueConstraint(fields=('chain', 'sequence'), name='event_order')],
            },
        ),
    ]
