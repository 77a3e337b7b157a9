import accounts.models.tenants
import django.db.models.deletion
import django.db.models.manager
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('audit', '0001_initial'),
        ('auth', '0012_alter_user_first_name_max_length'),
    ]

    operations = [
        migrations.CreateModel(
            name='User',
            fields=[
                ('password', models.CharField(max_length=128, verbose_name='password')),
                ('last_login', models.DateTimeField(blank=True, null=True, verbose_name='last login')),
                ('is_superuser', models.BooleanField(default=False, help_text='Designates that this user has all permissions without explicitly assigning them.', verbose_name='superuser status')),
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('email', models.EmailField(max_length=254, null=True, unique=True, verbose_name='email address')),
                ('is_active', models.BooleanField(default=True)),
                ('is_staff', models.BooleanField(default=False, verbose_name='operator')),
                ('groups', models.ManyToManyField(blank=True, help_text='The groups this user belongs to. A user will get all permissions granted to each of their groups.', related_name='user_set', related_query_name='user', to='auth.group', verbose_name='groups')),
                ('user_permissions', models.ManyToManyField(blank=True, help_text='Specific permissions for this user.', related_name='user_set', related_query_name='user', to='auth.permission', verbose_name='user permissions')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='OperatorKey',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('hint', models.CharField(help_text="The secret's last characters.", max_length=4)),
                ('name', models.CharField(blank=True, max_length=100)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('revoked_at', models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Tenant',
            fields=[
                ('chain', models.OneToOneField(db_column='id', on_delete=django.db.models.deletion.PROTECT, primary_key=True, serialize=False, to='audit.chain')),
                ('slug', models.SlugField(unique=True)),
                ('name', models.CharField(max_length=100)),
                ('app_url', models.URLField(blank=True)),
                ('policy_settings', models.JSONField(blank=True, default=dict)),
                ('rescan_due_at', models.DateTimeField(blank=True, db_index=True, null=True)),
                ('pepper', models.TextField(default=accounts.models.tenants.encrypted_random_key, editable=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Agent',
            fields=[
                ('user', models.OneToOneField(db_column='id', on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to=settings.AUTH_USER_MODEL)),
                ('salt', models.CharField(default=accounts.models.tenants.random_key, editable=False, max_length=32)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('name', models.CharField(max_length=100)),
                ('memory', models.BooleanField(default=False)),
                ('tools', models.JSONField(default=dict, help_text="Each tool's fields that may become facts.")),
                ('extracts', models.BooleanField(default=False, help_text='Facts are proposed from its turns.')),
                ('stopped_at', models.DateTimeField(blank=True, null=True)),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'agents',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Person',
            fields=[
                ('user', models.OneToOneField(db_column='id', on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to=settings.AUTH_USER_MODEL)),
                ('salt', models.CharField(default=accounts.models.tenants.random_key, editable=False, max_length=32)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('external_id', models.CharField(help_text="The tenant's own id for them.", max_length=255)),
                ('key', models.CharField(help_text='The keyed hash that outlives an erasure.', max_length=64)),
                ('name', models.CharField(blank=True, max_length=100)),
                ('is_active', models.BooleanField(default=True)),
                ('is_admin', models.BooleanField(default=False)),
                ('is_compliance', models.BooleanField(default=False)),
                ('login', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='people', to=settings.AUTH_USER_MODEL)),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'verbose_name_plural': 'people',
                'default_related_name': 'people',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='ProviderLogin',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('subject_key', models.CharField(help_text='A keyed hash.', max_length=64, unique=True)),
                ('login', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='provider_login', to=settings.AUTH_USER_MODEL)),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'provider_logins',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Note',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('text', models.TextField()),
                ('event', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='note', to='audit.event')),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'notes',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Pause',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('person_key', models.CharField(db_index=True, max_length=64)),
                ('mode', models.CharField(choices=[('read_only', 'Not learning'), ('private', 'Private')], max_length=10)),
                ('until', models.DateTimeField(null=True)),
                ('is_restriction', models.BooleanField(default=False, help_text='It also stops expiry.')),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
                ('agent', models.ForeignKey(help_text='None: every agent.', null=True, on_delete=django.db.models.deletion.CASCADE, to='accounts.agent')),
            ],
            options={
                'default_related_name': 'pauses',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Scope',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('kind', models.CharField(choices=[('personal', 'Personal'), ('project', 'Project'), ('group', 'Group'), ('tenant', 'Everyone')], max_length=10)),
                ('name', models.CharField(max_length=100)),
                ('trusts_agents', models.BooleanField(default=False)),
                ('allows_self_approval', models.BooleanField(default=False)),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
                ('agent', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to='accounts.agent')),
                ('person', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, to='accounts.person')),
            ],
            options={
                'permissions': [('read_scope', 'Can read scope'), ('write_scope', 'Can write scope'), ('review_scope', 'Can review scope'), ('manage_scope', 'Can manage scope')],
                'default_related_name': 'scopes',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Credential',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('kind', models.CharField(choices=[('app', 'App key'), ('agent', 'Agent key'), ('user', 'User token'), ('link', 'Portal link'), ('session', 'Portal session'), ('invite', 'Invitation')], max_length=10)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('hint', models.CharField(help_text="The secret's last characters.", max_length=4)),
                ('name', models.CharField(blank=True, max_length=100)),
                ('mode', models.CharField(choices=[('normal', 'Normal'), ('read_only', 'Not learning'), ('off', 'Memory off'), ('private', 'Private')], default='normal', max_length=10)),
                ('autonomous', models.BooleanField(default=False)),
                ('projects', models.JSONField(default=list)),
                ('expires_at', models.DateTimeField(db_index=True, null=True)),
                ('revoked_at', models.DateTimeField(null=True)),
                ('last_used_at', models.DateTimeField(null=True)),
                ('issuer', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='issued', to='accounts.credential')),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
                ('agent', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to='accounts.agent')),
                ('person', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to='accounts.person')),
            ],
            options={
                'default_related_name': 'credentials',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Grant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('permission', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='auth.permission')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
                ('content_object', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='grants', to='accounts.scope')),
            ],
            options={
                'abstract': False,
                'unique_together': {('user', 'permission', 'content_object')},
            },
        ),
        migrations.CreateModel(
            name='Provider',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('issuer', models.CharField(max_length=500)),
                ('client_id', models.CharField(max_length=255)),
                ('sealed_secret', models.TextField(blank=True)),
                ('user_claim', models.CharField(default='sub', max_length=100)),
                ('audience', models.CharField(blank=True, help_text='Blank: no token exchange.', max_length=255)),
                ('admits_new_people', models.BooleanField(default=False)),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'providers',
                'constraints': [models.UniqueConstraint(fields=('tenant',), name='one_provider')],
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Hold',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('person_key', models.CharField(blank=True, db_index=True, max_length=64)),
                ('scope_id', models.UUIDField(db_index=True, null=True)),
                ('released_at', models.DateTimeField(null=True)),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'holds',
                'constraints': [models.CheckConstraint(condition=models.Q(models.Q(('person_key', ''), ('scope_id__isnull', False)), models.Q(models.Q(('person_key', ''), _negated=True), ('scope_id', None)), _connector='OR'), name='hold_subject')],
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Attempt',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('key', models.CharField(max_length=64, unique=True)),
                ('request', models.CharField(max_length=64)),
                ('result', models.JSONField()),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'attempts',
                'indexes': [models.Index(fields=['created_at'], name='accounts_at_created_2c94bf_idx')],
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
        migrations.AddConstraint(
            model_name='agent',
            constraint=models.UniqueConstraint(fields=('tenant', 'name'), name='agent_name'),
        ),
        migrations.AddIndex(
            model_name='scope',
            index=models.Index(fields=['tenant', 'kind'], name='accounts_sc_tenant__447171_idx'),
        ),
        migrations.AddConstraint(
            model_name='scope',
            constraint=models.UniqueConstraint(fields=('person', 'agent'), name='one_personal_scope'),
        ),
        migrations.AddConstraint(
            model_name='scope',
            constraint=models.UniqueConstraint(condition=models.Q(('person', None)), fields=('tenant', 'name'), name='scope_name'),
        ),
        migrations.AddConstraint(
            model_name='scope',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('agent__isnull', False), ('kind', 'personal'), ('person__isnull', False)), models.Q(models.Q(('kind', 'personal'), _negated=True), ('agent', None), ('person', None)), _connector='OR'), name='scope_owner'),
        ),
        migrations.AddConstraint(
            model_name='person',
            constraint=models.UniqueConstraint(fields=('tenant', 'external_id'), name='person_id'),
        ),
        migrations.AddConstraint(
            model_name='person',
            constraint=models.UniqueConstraint(fields=('key',), name='person_key'),
        ),
        migrations.AddConstraint(
            model_name='person',
            constraint=models.UniqueConstraint(fields=('login', 'tenant'), name='one_person_per_login'),
        ),
        migrations.AddIndex(
            model_name='credential',
            index=models.Index(fields=['tenant', 'kind'], name='accounts_cr_tenant__df560e_idx'),
        ),
        migrations.AddConstraint(
            model_name='credential',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('agent', None), ('kind', 'app'), ('person', None)), models.Q(('agent__isnull', False), ('kind', 'agent'), ('person', None)), models.Q(('agent__isnull', False), ('kind', 'user'), ('person__isnull', False)), models.Q(('agent', None), ('kind__in', ['link', 'session', 'invite']), ('person__isnull', False)), _connector='OR'), name='credential_holder'),
        ),
    ]
