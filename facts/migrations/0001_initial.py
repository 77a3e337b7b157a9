import accounts.models.tenants
import django.core.serializers.json
import django.db.models.deletion
import django.db.models.manager
import django.utils.timezone
import simple_history.models
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Digest',
            fields=[
                ('person', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='digest', serialize=False, to='accounts.person')),
                ('sent_at', models.DateTimeField(null=True)),
                ('is_wanted', models.BooleanField(default=True)),
            ],
        ),
        migrations.CreateModel(
            name='Fact',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('text', models.TextField()),
                ('steps', models.JSONField(default=list)),
                ('pitfalls', models.JSONField(default=list)),
                ('type', models.CharField(choices=[('profile', 'Profile'), ('project', 'Project'), ('episodic', 'Lesson'), ('procedure', 'Procedure')], default='profile', max_length=10)),
                ('topic', models.CharField(blank=True, max_length=100)),
                ('always', models.BooleanField(default=False)),
                ('standing_order', models.BooleanField(default=False)),
                ('conversation', models.CharField(blank=True, max_length=200)),
                ('conversation_key', models.UUIDField(help_text="The conversation's id.", null=True)),
                ('turn', models.PositiveIntegerField(null=True)),
                ('run', models.CharField(blank=True, max_length=200)),
                ('tool', models.CharField(blank=True, max_length=200)),
                ('field', models.CharField(blank=True, max_length=200)),
                ('quote', models.TextField(blank=True)),
                ('origin', models.CharField(choices=[('stated', 'Stated'), ('confirmed', 'Confirmed'), ('verified', 'Verified by a tool'), ('inferred', 'Inferred')], max_length=10)),
                ('evidence', models.CharField(choices=[('reported', 'Reported by the agent'), ('checked', 'Checked against the conversation'), ('allowlisted', 'From an allowed tool'), ('written', 'Written by a person'), ('imported', 'Imported')], max_length=12)),
                ('said_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('version', models.PositiveIntegerField(default=0)),
                ('expires_at', models.DateTimeField()),
                ('expiry_is_persons', models.BooleanField(default=False, help_text='Agents do not renew it.')),
                ('confirmed_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('vouched', models.BooleanField(default=False, help_text='A person wrote or approved it.')),
                ('pinned', models.BooleanField(default=False)),
                ('all_agents', models.BooleanField(default=False)),
                ('retired_at', models.DateTimeField(null=True)),
                ('retirement', models.CharField(blank=True, choices=[('by_person', 'Stopped by a person'), ('by_agent', 'Forgotten by the agent'), ('expired', 'Expired'), ('evicted', 'Made room for a newer fact'), ('unused', 'Never used'), ('replaced', 'Replaced by a newer fact'), ('policy', 'No longer allowed by policy'), ('failing', 'Kept failing'), ('rolled_back', 'Undone by an admin')], max_length=12)),
                ('commitment_key', models.CharField(default=accounts.models.tenants.random_key, max_length=32)),
                ('agent', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, to='accounts.agent')),
                ('approver', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='approved_facts', to='accounts.person')),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='authored_%(class)ss', to='accounts.person')),
                ('scope', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='accounts.scope')),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'facts',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='SteadyClock',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('steady', models.DateTimeField()),
                ('on_trial', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='FactIndex',
            fields=[
                ('fact', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='index', serialize=False, to='facts.fact')),
                ('model', models.CharField(db_index=True, max_length=255)),
                ('sentence', models.BinaryField()),
                ('used', models.PositiveIntegerField(default=0)),
                ('unused', models.PositiveIntegerField(default=0)),
                ('successes', models.PositiveIntegerField(default=0)),
                ('failures', models.PositiveIntegerField(default=0)),
                ('failures_in_a_row', models.PositiveIntegerField(default=0)),
                ('author_left', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='HistoricalFact',
            fields=[
                ('id', models.UUIDField(db_index=True, default=uuid.uuid4, editable=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('text', models.TextField()),
                ('steps', models.JSONField(default=list)),
                ('pitfalls', models.JSONField(default=list)),
                ('type', models.CharField(choices=[('profile', 'Profile'), ('project', 'Project'), ('episodic', 'Lesson'), ('procedure', 'Procedure')], default='profile', max_length=10)),
                ('topic', models.CharField(blank=True, max_length=100)),
                ('always', models.BooleanField(default=False)),
                ('standing_order', models.BooleanField(default=False)),
                ('conversation', models.CharField(blank=True, max_length=200)),
                ('conversation_key', models.UUIDField(help_text="The conversation's id.", null=True)),
                ('turn', models.PositiveIntegerField(null=True)),
                ('run', models.CharField(blank=True, max_length=200)),
                ('tool', models.CharField(blank=True, max_length=200)),
                ('field', models.CharField(blank=True, max_length=200)),
                ('quote', models.TextField(blank=True)),
                ('origin', models.CharField(choices=[('stated', 'Stated'), ('confirmed', 'Confirmed'), ('verified', 'Verified by a tool'), ('inferred', 'Inferred')], max_length=10)),
                ('evidence', models.CharField(choices=[('reported', 'Reported by the agent'), ('checked', 'Checked against the conversation'), ('allowlisted', 'From an allowed tool'), ('written', 'Written by a person'), ('imported', 'Imported')], max_length=12)),
                ('said_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('version', models.PositiveIntegerField(default=0)),
                ('expires_at', models.DateTimeField()),
                ('expiry_is_persons', models.BooleanField(default=False, help_text='Agents do not renew it.')),
                ('confirmed_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('vouched', models.BooleanField(default=False, help_text='A person wrote or approved it.')),
                ('pinned', models.BooleanField(default=False)),
                ('all_agents', models.BooleanField(default=False)),
                ('retired_at', models.DateTimeField(null=True)),
                ('retirement', models.CharField(blank=True, choices=[('by_person', 'Stopped by a person'), ('by_agent', 'Forgotten by the agent'), ('expired', 'Expired'), ('evicted', 'Made room for a newer fact'), ('unused', 'Never used'), ('replaced', 'Replaced by a newer fact'), ('policy', 'No longer allowed by policy'), ('failing', 'Kept failing'), ('rolled_back', 'Undone by an admin')], max_length=12)),
                ('commitment_key', models.CharField(default=accounts.models.tenants.random_key, max_length=32)),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.TextField(null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('agent', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='accounts.agent')),
                ('approver', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='accounts.person')),
                ('author', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='accounts.person')),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('scope', models.ForeignKey(blank=True, db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='accounts.scope')),
                ('tenant', models.ForeignKey(blank=True, db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='accounts.tenant')),
            ],
            options={
                'verbose_name': 'historical fact',
                'verbose_name_plural': 'historical facts',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='Proposal',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('text', models.TextField()),
                ('steps', models.JSONField(default=list)),
                ('pitfalls', models.JSONField(default=list)),
                ('type', models.CharField(choices=[('profile', 'Profile'), ('project', 'Project'), ('episodic', 'Lesson'), ('procedure', 'Procedure')], default='profile', max_length=10)),
                ('topic', models.CharField(blank=True, max_length=100)),
                ('always', models.BooleanField(default=False)),
                ('standing_order', models.BooleanField(default=False)),
                ('conversation', models.CharField(blank=True, max_length=200)),
                ('conversation_key', models.UUIDField(help_text="The conversation's id.", null=True)),
                ('turn', models.PositiveIntegerField(null=True)),
                ('run', models.CharField(blank=True, max_length=200)),
                ('tool', models.CharField(blank=True, max_length=200)),
                ('field', models.CharField(blank=True, max_length=200)),
                ('quote', models.TextField(blank=True)),
                ('origin', models.CharField(choices=[('stated', 'Stated'), ('confirmed', 'Confirmed'), ('verified', 'Verified by a tool'), ('inferred', 'Inferred')], max_length=10)),
                ('evidence', models.CharField(choices=[('reported', 'Reported by the agent'), ('checked', 'Checked against the conversation'), ('allowlisted', 'From an allowed tool'), ('written', 'Written by a person'), ('imported', 'Imported')], max_length=12)),
                ('said_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('status', models.CharField(choices=[('pending', 'Waiting'), ('approved', 'Approved'), ('rejected', 'Rejected'), ('lapsed', 'Lapsed'), ('superseded', 'Superseded')], default='pending', max_length=10)),
                ('version', models.PositiveIntegerField(default=1, help_text='Raised when what an approval would do changes.')),
                ('reasons', models.JSONField(default=list)),
                ('retires', models.BooleanField(default=False, help_text="It asks for the fact's retirement.")),
                ('coexists_with', models.JSONField(default=list)),
                ('expires_at', models.DateTimeField(help_text='The expiry that its writer asked for.', null=True)),
                ('lapses_at', models.DateTimeField()),
                ('settled_at', models.DateTimeField(null=True)),
                ('agent', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, to='accounts.agent')),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='authored_%(class)ss', to='accounts.person')),
                ('decider', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='decisions', to='accounts.person')),
                ('fact', models.ForeignKey(help_text='The fact that it changes, or that it became.', null=True, on_delete=django.db.models.deletion.CASCADE, to='facts.fact')),
                ('scope', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='accounts.scope')),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'proposals',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Dispute',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fact', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='disputes', to='facts.fact')),
                ('proposal', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='disputes', to='facts.proposal')),
            ],
        ),
        migrations.CreateModel(
            name='Recall',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('conversation_id', models.UUIDField(null=True)),
                ('run_id', models.UUIDField(null=True)),
                ('items', models.JSONField(default=list)),
                ('why_empty', models.CharField(blank=True, max_length=20)),
                ('used', models.JSONField(help_text='The facts reported as used; null if no report.', null=True)),
                ('agent', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, to='accounts.agent')),
                ('person', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, to='accounts.person')),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'recalls',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Tombstone',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('digest', models.CharField(db_index=True, max_length=64)),
                ('expires_at', models.DateTimeField(db_index=True, null=True)),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'tombstones',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Erasure',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('action', models.CharField(max_length=40)),
                ('target', models.UUIDField()),
                ('person_key', models.CharField(blank=True, db_index=True, max_length=64)),
                ('reach', models.JSONField(default=dict, help_text='Whose data it touched: "people", "person_keys" and "scopes".')),
                ('counts', models.JSONField(default=dict, help_text='What was removed from each store.')),
                ('held_copy', models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder, help_text='Kept for compliance, under a legal hold.', null=True)),
                ('scrubbed_at', models.DateTimeField(help_text="When the bytes left SQLite's files.", null=True)),
                ('tenant', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='erasures', to='accounts.tenant')),
            ],
            options={
                'indexes': [models.Index(condition=models.Q(('scrubbed_at', None)), fields=['created_at'], name='to_scrub')],
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.AddIndex(
            model_name='fact',
            index=models.Index(condition=models.Q(('retired_at', None)), fields=['expires_at'], name='fact_expiring'),
        ),
        migrations.AddIndex(
            model_name='fact',
            index=models.Index(condition=models.Q(('retired_at__isnull', False)), fields=['retired_at'], name='fact_retired'),
        ),
        migrations.AddConstraint(
            model_name='fact',
            constraint=models.UniqueConstraint(condition=models.Q(('retired_at', None), models.Q(('topic', ''), _negated=True)), fields=('scope', 'topic'), name='one_value_per_topic'),
        ),
        migrations.AddConstraint(
            model_name='fact',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('retired_at', None), ('retirement', '')), models.Q(('retired_at__isnull', False), models.Q(('retirement', ''), _negated=True)), _connector='OR'), name='retired_for_a_reason'),
        ),
        migrations.AddConstraint(
            model_name='fact',
            constraint=models.CheckConstraint(condition=models.Q(('origin', 'inferred'), _negated=True), name='never_inferred'),
        ),
        migrations.AddIndex(
            model_name='proposal',
            index=models.Index(condition=models.Q(('status', 'pending')), fields=['lapses_at'], name='proposal_lapsing'),
        ),
        migrations.AddConstraint(
            model_name='proposal',
            constraint=models.CheckConstraint(condition=models.Q(('status', 'pending'), models.Q(('quote', ''), ('text', ''), ('topic', '')), _connector='OR'), name='settled_proposal_has_no_text'),
        ),
        migrations.AddIndex(
            model_name='recall',
            index=models.Index(fields=['person', 'agent', 'created_at'], name='facts_recal_person__60099e_idx'),
        ),
        migrations.AddIndex(
            model_name='recall',
            index=models.Index(fields=['created_at'], name='facts_recal_created_ca48c8_idx'),
        ),
    ]
