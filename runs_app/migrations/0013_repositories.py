import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import sessions_app.models.base


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("runs_app", "0012_fill_labels_and_purposes"),
        ("sessions_app", "0007_repositories"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Environment",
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
                (
                    "setup",
                    models.TextField(
                        blank=True, help_text="Commands that prepare a checkout, such as installing packages."
                    ),
                ),
                ("variables", models.JSONField(blank=True, default=dict, help_text="Names to values.")),
                ("encrypted_secrets", models.JSONField(blank=True, default=dict, editable=False)),
                (
                    "allowed_hosts",
                    models.JSONField(blank=True, default=list, help_text="The hosts that commands may reach."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.AddField(
            model_name="agent",
            name="skills",
            field=models.JSONField(
                blank=True, help_text="A list of the library's skills that it is offered. Null: all of them.", null=True
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="ref",
            field=models.CharField(
                blank=True, db_default="", default="", help_text="Empty: its default branch.", max_length=255
            ),
        ),
        migrations.AddField(
            model_name="toolcall",
            name="environment_id",
            field=models.PositiveBigIntegerField(help_text="The agent's, when the call was judged.", null=True),
        ),
        migrations.AlterField(
            model_name="errand",
            name="kind",
            field=models.CharField(
                choices=[
                    ("title", "Writing a title"),
                    ("memory", "Noting what to remember"),
                    ("skill", "Drafting a skill"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="modelcall",
            name="purpose",
            field=models.CharField(
                choices=[
                    ("turn", "Turn"),
                    ("summary", "Summary"),
                    ("title", "Title"),
                    ("memory", "Memory"),
                    ("skill", "Skill"),
                ],
                max_length=10,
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
                    ("git_error", "The clone or the push failed"),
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
            model_name="run",
            name="mode",
            field=models.CharField(
                choices=[
                    ("chat", "Chat"),
                    ("goal", "Goal"),
                    ("compact", "Compact"),
                    ("clone", "Clone"),
                    ("push", "Push"),
                ],
                default="chat",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="agent",
            name="environment",
            field=models.ForeignKey(
                blank=True,
                help_text="For its shell.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="agents",
                to="runs_app.environment",
            ),
        ),
        migrations.CreateModel(
            name="Repository",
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
                ("url", models.CharField(help_text="https, ssh or file.", max_length=1000, verbose_name="URL")),
                ("encrypted_secret", models.TextField(blank=True, editable=False)),
                (
                    "known_hosts",
                    models.TextField(blank=True, help_text="For ssh: the server's keys, as ssh-keyscan prints them."),
                ),
                (
                    "branch_prefix",
                    models.CharField(
                        blank=True,
                        default="agent/",
                        help_text="Only branches that start with it take pushes.",
                        max_length=100,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("groups", models.ManyToManyField(blank=True, related_name="+", to="auth.group")),
                ("users", models.ManyToManyField(blank=True, related_name="+", to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "verbose_name_plural": "repositories",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Commit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(choices=[("cloned", "Cloned"), ("pushed", "Pushed")], max_length=10)),
                ("sha", models.CharField(max_length=64)),
                (
                    "ref",
                    models.CharField(help_text="What was asked for, or the branch that was pushed.", max_length=255),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "snapshot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="commits", to="sessions_app.snapshot"
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="commits",
                        to="runs_app.repository",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="schedule",
            name="repository",
            field=models.ForeignKey(
                blank=True,
                help_text="Cloned first.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="schedules",
                to="runs_app.repository",
            ),
        ),
        migrations.CreateModel(
            name="Skill",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=64, unique=True)),
                (
                    "description",
                    models.TextField(
                        blank=True, help_text="What it does and when to use it. The model always sees it."
                    ),
                ),
                (
                    "body",
                    models.TextField(
                        blank=True, help_text="The instructions, which the model loads when it needs them."
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("drafting", "Being drafted"), ("draft", "Draft"), ("active", "Active")],
                        default="active",
                        max_length=10,
                    ),
                ),
                (
                    "run_id",
                    sessions_app.models.base.IdField(
                        blank=True,
                        editable=False,
                        help_text="The run that it was drafted from.",
                        max_length=16,
                        verbose_name="run",
                    ),
                ),
                ("error", models.TextField(blank=True, editable=False, help_text="Why no draft could be written.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "author",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
    ]
