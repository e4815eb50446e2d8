from django.conf import settings
from django.db import migrations, models

import sessions_app.models.base


class Migration(migrations.Migration):
    dependencies = [
        ("sessions_app", "0005_all_sessions_by_activity"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Label",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("session_id", sessions_app.models.base.IdField(max_length=16, verbose_name="session")),
                ("key", models.CharField(max_length=100)),
                ("value", models.CharField(blank=True, max_length=200)),
            ],
        ),
        migrations.AddField(
            model_name="session",
            name="end_user",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="The owner's own id for a person who has no account here.",
                max_length=200,
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="purpose",
            field=models.CharField(
                choices=[("live", "Live"), ("replay", "Replay"), ("evaluation", "Evaluation")],
                db_default="live",
                default="live",
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["end_user", "owner", "-created_at", "-id"], name="session_by_end_user"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("end_user__gt", "")),
                fields=["end_user", "owner", "-updated_at", "-id"],
                name="end_user_activity",
            ),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(fields=["key", "value", "session_id"], name="label_by_value"),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(fields=("session_id", "key"), name="label_set_once"),
        ),
    ]
