import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import runs_app.models.validators
import runs_app.models.webhooks
import sessions_app.ids
import sessions_app.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("sessions_app", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                ("name", models.CharField(max_length=100)),
                ("definition", models.JSONField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="ToolServer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        help_text="Agents name its tools NAME__tool, or NAME__* for all.",
                        max_length=30,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*\\Z",
                                "Start with a-z, and go on with those, digits, and single - or _ between them.",
                            )
                        ],
                    ),
                ),
                (
                    "transport",
                    models.CharField(
                        choices=[("stdio", "stdio: a program that each worker starts"), ("http", "streamable HTTP")],
                        max_length=10,
                    ),
                ),
                (
                    "command",
                    models.CharField(
                        blank=True, help_text="For stdio: the program. No shell reads it.", max_length=500
                    ),
                ),
                (
                    "args",
                    models.JSONField(
                        blank=True, default=list, help_text="For stdio: a list of strings.", verbose_name="arguments"
                    ),
                ),
                ("directory", models.CharField(blank=True, help_text="For stdio: where it runs.", max_length=500)),
                (
                    "url",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[runs_app.models.validators.validate_address],
                        verbose_name="URL",
                    ),
                ),
                ("encrypted_env", models.JSONField(blank=True, default=dict, editable=False)),
                ("encrypted_headers", models.JSONField(blank=True, default=dict, editable=False)),
                (
                    "effect",
                    models.CharField(
                        choices=[("unsafe", "unsafe"), ("repeatable", "repeatable")], default="unsafe", max_length=20
                    ),
                ),
                (
                    "approval",
                    models.CharField(
                        choices=[("never", "never"), ("once", "once"), ("always", "always")],
                        default="always",
                        max_length=20,
                    ),
                ),
                (
                    "overrides",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text='For single tools: {"search": {"effect": "repeatable", "approval": "never"}}',
                    ),
                ),
                (
                    "timeout",
                    models.PositiveIntegerField(
                        default=300,
                        help_text="Seconds for one call.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(86400),
                        ],
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Worker",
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
                ("host", models.CharField(max_length=255)),
                ("pid", models.PositiveIntegerField()),
                ("concurrency", models.PositiveIntegerField()),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lease_until", models.DateTimeField(help_text="By the database's clock.")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Allowance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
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
                    "other_cost",
                    models.FloatField(
                        default=0, editable=False, help_text="Spent on `other_day`, outside stored turns."
                    ),
                ),
                ("other_day", models.DateField(editable=False, null=True)),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="allowance",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LanguageModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        max_length=100,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[\\w .:@+()-]*\\Z",
                                "Start with a letter or a digit, and go on with those, spaces and . : @ + ( ) - _",
                            )
                        ],
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "provider",
                    models.CharField(
                        choices=[
                            ("openai", "OpenAI"),
                            ("anthropic", "Anthropic"),
                            ("google", "Google"),
                            ("openrouter", "OpenRouter"),
                            ("ollama", "Ollama"),
                            ("openai-compatible", "OpenAI-compatible"),
                            ("local", "This machine"),
                        ],
                        max_length=30,
                    ),
                ),
                ("model_id", models.CharField(max_length=500, verbose_name="model id")),
                (
                    "base_url",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[runs_app.models.validators.validate_address],
                        verbose_name="base URL",
                    ),
                ),
                ("encrypted_key", models.TextField(blank=True, editable=False)),
                ("key_refused", models.BooleanField(default=False, editable=False)),
                (
                    "failures",
                    models.PositiveIntegerField(
                        default=0, editable=False, help_text="Calls in a row that its fallback took."
                    ),
                ),
                (
                    "probe_at",
                    models.DateTimeField(
                        editable=False, help_text="With its circuit open, when to try it again.", null=True
                    ),
                ),
                (
                    "context_window",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Tokens.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                (
                    "input_price",
                    models.FloatField(
                        blank=True,
                        help_text="USD a million tokens.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                    ),
                ),
                (
                    "output_price",
                    models.FloatField(
                        blank=True,
                        help_text="USD a million tokens.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                    ),
                ),
                (
                    "cached_input_price",
                    models.FloatField(
                        blank=True,
                        help_text="USD a million tokens.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                    ),
                ),
                (
                    "settings",
                    models.JSONField(
                        blank=True, default=dict, validators=[runs_app.models.validators.validate_settings]
                    ),
                ),
                (
                    "fallback",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="backs_up",
                        to="runs_app.languagemodel",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="runs_app.revision",
                    ),
                ),
            ],
            options={
                "verbose_name": "model",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Agent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        max_length=100,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[\\w .:@+()-]*\\Z",
                                "Start with a letter or a digit, and go on with those, spaces and . : @ + ( ) - _",
                            )
                        ],
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("instructions", models.TextField(blank=True)),
                ("tools", models.JSONField(blank=True, default=list, help_text="A list of tool names.")),
                (
                    "approvals",
                    models.JSONField(blank=True, default=dict, help_text='Tool name to "never", "once" or "always".'),
                ),
                (
                    "budget",
                    models.JSONField(blank=True, default=dict, validators=[runs_app.models.validators.validate_budget]),
                ),
                (
                    "settings",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text="Laid over its model's.",
                        validators=[runs_app.models.validators.validate_settings],
                    ),
                ),
                ("network", models.BooleanField(default=False, help_text="Let its shell reach the network.")),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="agents", to="runs_app.languagemodel"
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="runs_app.revision",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Run",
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
                    "seq",
                    models.PositiveBigIntegerField(
                        help_text="Of its run.queued event: its place in the session's line."
                    ),
                ),
                ("end_seq", models.PositiveBigIntegerField(help_text="Of its run.ended event.", null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("waiting", "Waiting"),
                            ("cancelling", "Cancelling"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                (
                    "end_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("answered", "Answered"),
                            ("done", "Goal reached"),
                            ("user", "Cancelled"),
                            ("superseded", "Interrupted by a newer message"),
                            ("parent", "Cancelled with its parent"),
                            ("predecessor", "Not started, because the run before it stopped"),
                            ("budget_exhausted", "Ran out of budget"),
                            ("agent_stuck", "The agent got stuck"),
                            ("connection_lost", "The model could not be reached"),
                            ("model_error", "The model answered with an error"),
                            ("output_truncated", "The answer was cut off"),
                            ("refused", "The provider refused to answer"),
                            ("auth_error", "The provider refused the key"),
                            ("context_overflow", "The history is too long for the model"),
                            ("observation_rejected", "A reply broke its protocol"),
                            ("worker_lost", "Workers kept dying on this run"),
                            ("unclassified", "Something unexpected went wrong"),
                        ],
                        max_length=20,
                    ),
                ),
                ("detail", models.TextField(blank=True)),
                ("traceback", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "mode",
                    models.CharField(
                        choices=[("chat", "Chat"), ("goal", "Goal"), ("compact", "Compact")],
                        default="chat",
                        max_length=10,
                    ),
                ),
                ("pending_input", models.TextField(blank=True)),
                ("attachments", models.JSONField(default=list, help_text="The parts that `prompt` will get.")),
                (
                    "steering",
                    models.JSONField(default=list, help_text="Inputs that join before the next turn: id, text, parts."),
                ),
                ("budget", models.JSONField(default=dict)),
                ("depth", models.PositiveSmallIntegerField(default=0)),
                (
                    "unreported",
                    models.BooleanField(default=False, help_text="It has ended, and its parent has yet to hear of it."),
                ),
                ("turns", models.PositiveIntegerField(default=0)),
                ("worked_seconds", models.FloatField(default=0)),
                ("invalid_turns", models.PositiveSmallIntegerField(default=0)),
                ("streaks", models.JSONField(default=dict)),
                ("summing_up", models.BooleanField(default=False)),
                ("cancel_reason", models.CharField(blank=True, max_length=20)),
                ("ready", models.BooleanField(default=False, help_text="It needs a worker and has none.")),
                ("claim", models.PositiveIntegerField(default=0)),
                (
                    "deaths",
                    models.PositiveSmallIntegerField(default=0, help_text="Workers lost since its last progress."),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="runs",
                        to="runs_app.agent",
                    ),
                ),
                (
                    "answer",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        help_text="Holds the output.",
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="sessions_app.message",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="runs",
                        to="runs_app.languagemodel",
                    ),
                ),
                (
                    "prompt",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="sessions_app.message",
                    ),
                ),
                (
                    "replay_of",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="runs_app.run",
                    ),
                ),
                (
                    "retry_of",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="runs_app.run",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="sessions_app.session",
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="sessions_app.snapshot",
                    ),
                ),
                (
                    "turn",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        help_text="The latest.",
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="sessions_app.turn",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Comparison",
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
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comparisons",
                        to="sessions_app.session",
                    ),
                ),
                ("runs", models.ManyToManyField(related_name="comparisons", to="runs_app.run")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Schedule",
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
                ("name", models.CharField(max_length=150)),
                (
                    "cron",
                    models.CharField(
                        help_text="Minute, hour, day, month and weekday, as in 0 9 * * MON-FRI.", max_length=200
                    ),
                ),
                ("time_zone", models.CharField(default="UTC", help_text="Such as Europe/Lisbon.", max_length=64)),
                ("input", models.TextField()),
                ("mode", models.CharField(choices=[("chat", "Chat"), ("goal", "Goal")], default="chat", max_length=10)),
                (
                    "budget",
                    models.JSONField(blank=True, default=dict, validators=[runs_app.models.validators.validate_budget]),
                ),
                ("paused", models.BooleanField(default=False)),
                ("next_at", models.DateTimeField(db_index=True, editable=False, null=True)),
                ("last_at", models.DateTimeField(editable=False, null=True)),
                ("last_error", models.TextField(blank=True, editable=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="schedules", to="runs_app.agent"
                    ),
                ),
                (
                    "last_session",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sessions_app.session",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="schedules",
                        to="runs_app.languagemodel",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="schedules",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Setup",
            fields=[
                (
                    "session",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="setup",
                        serialize=False,
                        to="sessions_app.session",
                    ),
                ),
                (
                    "ignore_rules",
                    models.BooleanField(default=False, help_text="Leave the workspace's AGENTS.md unread."),
                ),
                (
                    "mined_seq",
                    models.PositiveBigIntegerField(default=0, help_text="The last event that was read for memories."),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="setups", to="runs_app.agent"
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        help_text="Empty: the agent's.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="setups",
                        to="runs_app.languagemodel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ToolCall",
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
                ("index", models.PositiveIntegerField(help_text="Its place among the calls of its message.")),
                (
                    "key",
                    sessions_app.models.base.IdField(
                        help_text="The idempotency key: its id, or in a retried run that of the first try.",
                        max_length=16,
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("running", "Running"),
                            ("waiting", "Waiting"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                            ("denied", "Denied"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                (
                    "waiting_for",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("approval", "Approval"),
                            ("answer", "Answer"),
                            ("unknown_outcome", "Unknown Outcome"),
                            ("budget", "Budget"),
                            ("subagent", "Subagent"),
                        ],
                        help_text="What it last waited for.",
                        max_length=20,
                    ),
                ),
                (
                    "cancelled_while",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("pending", "Pending"),
                            ("running", "Running"),
                            ("waiting", "Waiting"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                            ("denied", "Denied"),
                            ("cancelled", "Cancelled"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "effect",
                    models.CharField(
                        choices=[
                            ("unsafe", "Unsafe"),
                            ("repeatable", "Repeatable"),
                            ("transactional", "Transactional"),
                        ],
                        default="repeatable",
                        max_length=20,
                    ),
                ),
                ("serial", models.BooleanField(default=False)),
                ("polls", models.BooleanField(default=False)),
                (
                    "network",
                    models.BooleanField(default=False, help_text="As the agent allowed when the call was judged."),
                ),
                (
                    "withheld",
                    models.TextField(
                        blank=True, help_text="A result that waits for approval before the model sees it."
                    ),
                ),
                ("invalid", models.BooleanField(default=False)),
                ("fingerprint", models.CharField(blank=True, max_length=16)),
                ("decided_at", models.DateTimeField(null=True)),
                ("expires_at", models.DateTimeField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "decided_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="sessions_app.message",
                    ),
                ),
                (
                    "result",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="sessions_app.message",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="calls",
                        to="runs_app.run",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="calls", to="sessions_app.session"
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
        migrations.AddField(
            model_name="run",
            name="parent_call",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="child_run",
                to="runs_app.toolcall",
            ),
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "waiting_for",
                    models.CharField(
                        choices=[
                            ("approval", "Approval"),
                            ("answer", "Answer"),
                            ("unknown_outcome", "Unknown Outcome"),
                            ("budget", "Budget"),
                            ("subagent", "Subagent"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "decision",
                    models.CharField(
                        choices=[("approve", "Approve"), ("deny", "Deny"), ("answer", "Answer")], max_length=10
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        help_text="Empty for an expiry.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "call",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="decisions", to="runs_app.toolcall"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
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
                    "url",
                    models.CharField(
                        max_length=2000, validators=[runs_app.models.validators.validate_address], verbose_name="URL"
                    ),
                ),
                ("events", models.JSONField(default=runs_app.models.webhooks.all_events)),
                ("all_sessions", models.BooleanField(default=False, help_text="Everyone's, while its owner is staff.")),
                ("active", models.BooleanField(default=True)),
                ("encrypted_secret", models.TextField(editable=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="webhooks",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Delivery",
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
                ("seq", models.PositiveBigIntegerField(help_text="The event's.")),
                ("type", models.CharField(max_length=40)),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("delivered", "Delivered"), ("failed", "Failed")],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("attempts", models.JSONField(default=list, help_text="For each: at, status and error.")),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="sessions_app.session"
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="runs_app.webhook",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.AddField(
            model_name="run",
            name="worker",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="runs_app.worker",
            ),
        ),
        migrations.CreateModel(
            name="Errand",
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
                    "kind",
                    models.CharField(
                        choices=[("title", "Writing a title"), ("memory", "Noting what to remember")], max_length=10
                    ),
                ),
                ("claim", models.PositiveIntegerField(default=0)),
                (
                    "due_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="From when any worker may take it."
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="errands",
                        to="sessions_app.session",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="runs_app.worker",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="IdempotencyKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=255)),
                ("digest", models.CharField(max_length=64)),
                ("run_id", sessions_app.models.base.IdField(max_length=16, verbose_name="run")),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="sessions_app.session",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("session", "key"), name="key_used_once")],
            },
        ),
        migrations.CreateModel(
            name="Memory",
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
                ("text", models.CharField(max_length=1000)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memories",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sessions_app.session",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "memories",
                "indexes": [models.Index(fields=["owner", "-created_at"], name="memory_by_owner")],
            },
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(fields=["run", "turn"], name="call_by_turn"),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(fields=["status", "created_at"], name="call_by_status"),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False)), fields=["expires_at"], name="call_expiring"
            ),
        ),
        migrations.AddConstraint(
            model_name="toolcall",
            constraint=models.CheckConstraint(
                condition=models.Q(("status", "waiting"), ("waiting_for", ""), _negated=True),
                name="call_waits_for_something",
            ),
        ),
        migrations.AddConstraint(
            model_name="toolcall",
            constraint=models.CheckConstraint(
                condition=models.Q(("expires_at", None), ("status", "waiting"), _connector="OR"),
                name="only_waiting_calls_expire",
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["webhook", "-created_at"], name="delivery_by_webhook"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="delivery_due"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["-created_at"], name="run_by_age"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(condition=models.Q(("ended_at", None)), fields=["session", "seq"], name="run_unended"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(condition=models.Q(("ready", True)), fields=["created_at"], name="run_ready"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(condition=models.Q(("unreported", True)), fields=["created_at"], name="run_unreported"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(condition=models.Q(("worker__isnull", False)), fields=["worker"], name="run_held"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("session", "seq"), name="run_lined_up_once"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ("running", "waiting", "cancelling"))),
                fields=("session",),
                name="one_active_run",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("end_reason", ""),
                        ("ended_at", None),
                        ("status__in", ("queued", "running", "waiting", "cancelling")),
                    ),
                    models.Q(
                        models.Q(("status__in", ("queued", "running", "waiting", "cancelling")), _negated=True),
                        models.Q(("end_reason", ""), _negated=True),
                        ("ended_at__isnull", False),
                        ("ready", False),
                        ("worker", None),
                    ),
                    _connector="OR",
                ),
                name="run_ends_with_a_reason",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("detail", ""), ("status", "failed"), _negated=True), name="failed_run_has_a_detail"
            ),
        ),
        migrations.AddConstraint(
            model_name="errand",
            constraint=models.UniqueConstraint(fields=("session", "kind"), name="one_errand_of_a_kind"),
        ),
    ]
