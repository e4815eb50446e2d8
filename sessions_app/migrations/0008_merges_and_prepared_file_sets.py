import django.db.models.deletion
from django.db import migrations, models

import sessions_app.models.base


class Migration(migrations.Migration):
    dependencies = [
        ("sessions_app", "0007_repositories"),
    ]

    operations = [
        migrations.AddField(
            model_name="fileset",
            name="prepared_for",
            field=sessions_app.models.base.IdField(
                blank=True,
                help_text="The session for which it was stored ahead of its snapshot.",
                max_length=16,
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="merged",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                help_text="The snapshot whose files were merged in. It may be gone.",
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="sessions_app.snapshot",
            ),
        ),
        migrations.AddIndex(
            model_name="fileset",
            index=models.Index(
                condition=models.Q(("prepared_for__isnull", False)), fields=["prepared_for"], name="file_set_prepared"
            ),
        ),
    ]
