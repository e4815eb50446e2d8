import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import runs_app.models.validators
import sessions_app.ids
import sessions_app.models.base


class Migration(migrations.Migration):
    dependencies = [
        ("runs_app", "0010_unended_runs_by_depth"),
        ("sessions_app", "0006_end_users"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="EndUserAllowance",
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
                (
                    "daily_cost",
                    models.FloatField(
                        blank=True,
                        help_text="USD.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "concurrent_runs",
                    models.PositiveIntegerField(blank=True, help_text="Subagents' runs do not count.", null=True),
                ),
                (
                    "end_user",
                    models.CharField(
                        blank=True,
                        db_default="",
                        default="",
                        help_text="Empty: each end user who has no caps of their own.",
                        max_length=200,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
            options={
                "verbose_name": "end-user allowance",
            },
        ),
        migrations.CreateModel(
            name="EndUserToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("end_user", models.CharField(max_length=200)),
                ("agents", models.JSONField(help_text="The names of those that it may use.")),
                (
                    "context",
                    models.JSONField(blank=True, default=dict, help_text="For the tools and hooks of its runs."),
                ),
                ("write_state", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(db_index=True)),
            ],
            options={
                "verbose_name": "end-user token",
            },
        ),
        migrations.RemoveIndex(
            model_name="memory",
            name="memory_by_owner",
        ),
        migrations.AddField(
            model_name="agent",
            name="output_schema",
            field=models.JSONField(
                blank=True,
                help_text="A JSON Schema for its answers.",
                null=True,
                validators=[runs_app.models.validators.validate_schema],
            ),
        ),
        migrations.AddField(
            model_name="agent",
            name="recall",
            field=models.BooleanField(
                db_default=True, default=True, help_text="Tell it what is remembered of its user."
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="by_end_user",
            field=models.BooleanField(db_default=False, default=False, help_text="The session's, with a token."),
        ),
        migrations.AddField(
            model_name="memory",
            name="end_user",
            field=models.CharField(
                blank=True, db_default="", default="", help_text="Whom it is about. Empty: the owner.", max_length=200
            ),
        ),
        migrations.AddField(
            model_name="modelcall",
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
            model_name="modelcall",
            name="session_purpose",
            field=models.CharField(
                choices=[("live", "Live"), ("replay", "Replay"), ("evaluation", "Evaluation")],
                db_default="live",
                default="live",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="options",
            field=models.JSONField(
                db_default={}, default=dict, help_text="Its context, instructions, schema and tools."
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="output_json",
            field=models.JSONField(blank=True, help_text="The output's value, if it had to fit a schema.", null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="output_misses",
            field=models.PositiveSmallIntegerField(db_default=0, default=0, help_text="Answers that did not fit it."),
        ),
        migrations.AddField(
            model_name="setup",
            name="context",
            field=models.JSONField(blank=True, db_default={}, default=dict, help_text="For tools and hooks."),
        ),
        migrations.AddField(
            model_name="setup",
            name="encrypted_secrets",
            field=models.JSONField(db_default={}, default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="setup",
            name="instructions",
            field=models.TextField(blank=True, db_default="", default="", help_text="They follow the agent's."),
        ),
        migrations.AlterField(
            model_name="decision",
            name="waiting_for",
            field=models.CharField(
                choices=[
                    ("approval", "Approval"),
                    ("answer", "Answer"),
                    ("unknown_outcome", "Unknown Outcome"),
                    ("budget", "Budget"),
                    ("subagent", "Subagent"),
                    ("client", "Client"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="end_reason",
            field=models.CharField(
                blank=True,
                choices=[
                    ("answered", "Answered"),
                    ("done", "Goal reached"),
                    ("user", "Cancelled"),
                    ("superseded", "Interrupted by a newer message"),
                    ("parent", "Cancelled with its parent"),
                    ("predecessor", "Not started, because the run before it stopped"),
                    ("disabled", "Cancelled, because its owner's account was disabled"),
                    ("budget_exhausted", "Ran out of budget"),
                    ("agent_stuck", "The agent got stuck"),
                    ("connection_lost", "The model could not be reached"),
                    ("model_error", "The model answered with an error"),
                    ("output_truncated", "The answer was cut off"),
                    ("refused", "The provider refused to answer"),
                    ("invalid_output", "The answer did not fit its schema"),
                    ("auth_error", "The provider refused the key"),
                    ("context_overflow", "The history is too long for the model"),
                    ("observation_rejected", "A reply broke its protocol"),
                    ("worker_lost", "Workers kept dying on this run"),
                    ("unclassified", "Something unexpected went wrong"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="toolcall",
            name="waiting_for",
            field=models.CharField(
                blank=True,
                choices=[
                    ("approval", "Approval"),
                    ("answer", "Answer"),
                    ("unknown_outcome", "Unknown Outcome"),
                    ("budget", "Budget"),
                    ("subagent", "Subagent"),
                    ("client", "Client"),
                ],
                help_text="What it last waited for.",
                max_length=20,
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["owner", "end_user", "-created_at"], name="memory_by_person"),
        ),
        migrations.AddIndex(
            model_name="modelcall",
            index=models.Index(fields=["end_user", "owner", "at"], name="ledger_by_end_user"),
        ),
        migrations.AddField(
            model_name="enduserallowance",
            name="owner",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="endusertoken",
            name="owner",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddConstraint(
            model_name="enduserallowance",
            constraint=models.UniqueConstraint(fields=("owner", "end_user"), name="end_user_capped_once"),
        ),
        migrations.AddIndex(
            model_name="endusertoken",
            index=models.Index(fields=["owner", "end_user"], name="token_by_end_user"),
        ),
    ]
