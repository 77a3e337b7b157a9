import uuid

import django.core.serializers.json
import django.db.models.deletion
import django.db.models.manager
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0005_branding'),
        ('facts', '0009_encrypted_wordings'),
    ]

    operations = [
        migrations.CreateModel(
            name='HeldPart',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('rows', models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder, help_text='By store, as in `held_copy`.')),
                ('erasure', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='facts.erasure')),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.tenant')),
            ],
            options={
                'default_related_name': 'held_parts',
            },
            managers=[
                ('across_tenants', django.db.models.manager.Manager()),
            ],
        ),
    ]
