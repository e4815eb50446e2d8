import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import sessions_app.ids
import sessions_app.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Blob",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="FileSet",
            fields=[
                (
                    "id",
                    sessions_app.models.base.IdField(
                        default=sessions_app.ids.new_id,
                        editable=False,
                        max_length=16,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("depth", models.PositiveIntegerField()),
                ("count", models.PositiveIntegerField(verbose_name="files")),
                ("size", models.PositiveBigIntegerField(verbose_name="bytes")),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="children",
                        to="sessions_app.fileset",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                (
                    "id",
                    sessions_app.models.base.IdField(
                        default=sessions_app.ids.new_id,
                        editable=False,
                        max_length=16,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                (
                    "cost",
                    models.FloatField(default=0.0, help_text="USD; empty once any part of it had no price.", null=True),
                ),
                ("title", models.CharField(blank=True, max_length=200)),
                (
                    "status",
                    models.CharField(
                        choices=[("idle", "Idle"), ("running", "Running"), ("waiting", "Waiting"), ("ended", "Ended")],
                        default="idle",
                        max_length=10,
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("web", "Web"),
                            ("api", "API"),
                            ("schedule", "Schedule"),
                            ("subagent", "Subagent"),
                            ("import", "Import"),
                        ],
                        max_length=10,
                    ),
                ),
                ("metadata", models.JSONField(blank=True, default=dict)),
                ("last_seq", models.PositiveBigIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="agent_sessions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="children",
                        to="sessions_app.session",
                    ),
                ),
            ],
            options={
                "permissions": [("review_session", "Can read everyone's sessions and decide their calls")],
            },
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                (
                    "id",
                    sessions_app.models.base.IdField(
                        default=sessions_app.ids.new_id,
                        editable=False,
                        max_length=16,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("depth", models.PositiveIntegerField(default=0)),
                ("run_id", sessions_app.models.base.IdField(blank=True, max_length=16, verbose_name="run")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="completed",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "files",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="snapshots",
                        to="sessions_app.fileset",
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="children",
                        to="sessions_app.snapshot",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="snapshots",
                        to="sessions_app.session",
                    ),
                ),
                (
                    "state",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="sessions_app.blob",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="session",
            name="draft",
            field=models.ForeignKey(
                help_text="The open turn's snapshot.",
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="sessions_app.snapshot",
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="forked_from",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="forks",
                to="sessions_app.snapshot",
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="head",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.DO_NOTHING, related_name="+", to="sessions_app.snapshot"
            ),
        ),
        migrations.CreateModel(
            name="Summary",
            fields=[
                (
                    "id",
                    sessions_app.models.base.IdField(
                        default=sessions_app.ids.new_id,
                        editable=False,
                        max_length=16,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("made_at", models.PositiveBigIntegerField(help_text="The position at which that snapshot starts.")),
                ("through", models.PositiveBigIntegerField()),
                ("text", models.TextField()),
                (
                    "made_in",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="summaries",
                        to="sessions_app.snapshot",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "summaries",
            },
        ),
        migrations.AddField(
            model_name="snapshot",
            name="summary",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="sessions_app.summary",
            ),
        ),
        migrations.CreateModel(
            name="Title",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.CharField(max_length=200)),
                (
                    "session",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="sessions_app.session"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                (
                    "id",
                    sessions_app.models.base.IdField(
                        default=sessions_app.ids.new_id,
                        editable=False,
                        max_length=16,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                (
                    "cost",
                    models.FloatField(default=0.0, help_text="USD; empty once any part of it had no price.", null=True),
                ),
                (
                    "run_id",
                    sessions_app.models.base.IdField(
                        blank=True, help_text="Empty for an imported turn.", max_length=16, verbose_name="run"
                    ),
                ),
                ("index", models.PositiveIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="running",
                        max_length=10,
                    ),
                ),
                ("model", models.CharField(max_length=100)),
                ("agent", models.CharField(max_length=100)),
                ("model_revision", models.PositiveBigIntegerField(null=True)),
                ("agent_revision", models.PositiveBigIntegerField(null=True)),
                ("finish_reason", models.CharField(blank=True, max_length=20)),
                ("first_token_ms", models.PositiveBigIntegerField(null=True)),
                ("model_ms", models.PositiveBigIntegerField(help_text="The attempt that answered.", null=True)),
                (
                    "retry_ms",
                    models.PositiveBigIntegerField(default=0, help_text="Failed attempts and the pauses between them."),
                ),
                ("duration_ms", models.PositiveBigIntegerField(null=True)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "preamble",
                    models.ForeignKey(
                        db_constraint=False,
                        help_text="Instructions and tools, as sent.",
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="sessions_app.blob",
                    ),
                ),
                (
                    "snapshot",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="turn", to="sessions_app.snapshot"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveBigIntegerField()),
                (
                    "role",
                    models.CharField(
                        choices=[("user", "User"), ("assistant", "Assistant"), ("tool", "Tool")], max_length=10
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("thinking", models.TextField(blank=True)),
                ("parts", models.JSONField(blank=True, default=list)),
                ("origin", models.CharField(blank=True, max_length=16)),
                ("interrupted", models.BooleanField(default=False)),
                ("automatic", models.BooleanField(default=False, help_text="Said by the loop in the user's role.")),
                (
                    "context_tokens",
                    models.PositiveIntegerField(help_text="The provider's count, this message included.", null=True),
                ),
                ("tool_call", sessions_app.models.base.IdField(blank=True, max_length=16)),
                (
                    "outcome",
                    models.CharField(blank=True, help_text="The status that the tool call ended with.", max_length=10),
                ),
                ("duration_ms", models.PositiveBigIntegerField(null=True)),
                (
                    "snapshot",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="sessions_app.snapshot",
                    ),
                ),
                (
                    "turn",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="sessions_app.turn",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FileChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.CharField(max_length=1024)),
                ("size", models.PositiveBigIntegerField(default=0)),
                ("executable", models.BooleanField(default=False)),
                (
                    "blob",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="sessions_app.blob",
                    ),
                ),
                (
                    "file_set",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="sessions_app.fileset",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("file_set", "path"), name="file_changed_once")],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("seq", models.PositiveBigIntegerField()),
                ("type", models.CharField(max_length=40)),
                ("run_id", sessions_app.models.base.IdField(blank=True, max_length=16, verbose_name="run")),
                ("subject", models.CharField(blank=True, max_length=20)),
                ("data", models.JSONField(null=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="sessions_app.session",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("session", "seq"), name="event_numbered_once")],
            },
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["owner", "-created_at"], name="session_by_owner"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["-created_at"], name="session_by_age"),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(fields=["started_at"], name="turn_by_age"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(fields=("snapshot", "position"), name="message_placed_once"),
        ),
    ]
