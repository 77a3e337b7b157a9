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
            name='Conversation',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('name', models.CharField(blank=True, max_length=200)),
                ('mode', models.CharField(choices=[('normal', 'Normal'), ('read_only', 'Not learning'), ('off', 'Memory off'), ('private', 'Private')], default='normal', max_length=10)),
                ('mode_is_persons', models.BooleanField(default=False, help_text='No agent can change it.')),
                ('turn_count', models.PositiveIntegerField(default=0)),
                ('state', models.JSONField(default=dict)),
                ('summary', models.TextField(blank=True)),
                ('summary_through', models.PositiveIntegerField(default=0)),
                ('summarised_at', models.DateTimeField(null=True)),
                ('verbatim_after', models.PositiveIntegerField(default=0, help_text='Later turns go into a prompt beneath the summary, word for word.')),
                ('revision', models.PositiveIntegerField(default=1, help_text='Raised by each erasure.')),
                ('needs_rereading', models.BooleanField(default=False, help_text='An erasure touched it after its agent last read it.')),
                ('extracted_through', models.PositiveIntegerField(default=0)),
                ('extraction_due_at', models.DateTimeField(db_index=True, null=True)),
                ('summary_due_at', models.DateTimeField(db_index=True, null=True)),
                ('active_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('agent', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='accounts.agent')),
                ('person', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to='accounts.person')),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'conversations',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Step',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('run_id', models.UUIDField(db_index=True, help_text='`Actor.private_id(run)`.')),
                ('run', models.CharField(blank=True, max_length=200)),
                ('kind', models.CharField(choices=[('tool_call', 'Tool call'), ('error', 'Error'), ('note', 'Note'), ('write', 'Write')], max_length=10)),
                ('tool', models.CharField(blank=True, max_length=200)),
                ('text', models.TextField(blank=True)),
                ('words', models.TextField(blank=True, help_text='The tool and text as search sees them.')),
                ('result', models.JSONField(default=dict)),
                ('agent', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='accounts.agent')),
                ('person', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to='accounts.person')),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'steps',
                'indexes': [models.Index(fields=['created_at'], name='conversatio_created_85d4e0_idx')],
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Turn',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('number', models.PositiveIntegerField()),
                ('role', models.CharField(choices=[('user', 'Person'), ('assistant', 'Agent'), ('tool', 'Tool')], max_length=10)),
                ('text', models.TextField()),
                ('words', models.TextField(blank=True, help_text='The text as search sees it.')),
                ('tokens', models.PositiveIntegerField(default=0)),
                ('mode', models.CharField(choices=[('normal', 'Normal'), ('read_only', 'Not learning'), ('off', 'Memory off'), ('private', 'Private')], help_text='The mode that it came in.', max_length=10)),
                ('is_sensitive', models.BooleanField(default=False, help_text='A fact that cited it was refused as sensitive.')),
                ('conversation', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='conversations.conversation')),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'turns',
                'indexes': [models.Index(fields=['created_at'], name='conversatio_created_b7cc89_idx')],
                'constraints': [models.UniqueConstraint(fields=('conversation', 'number'), name='turn_order')],
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
    ]
