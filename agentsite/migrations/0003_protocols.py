"""The tables of the other protocols."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import sessions_app.ids
import sessions_app.models.base


class Migration(migrations.Migration):
    dependencies = [
        ("agentsite", "0002_rename_backend"),
        ("runs_app", "0012_fill_labels_and_purposes"),
        ("sessions_app", "0006_end_users"),
    ]

    operations = [
        migrations.CreateModel(
            name="Exchange",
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
                    "scope",
                    models.CharField(help_text="A digest of the caller, the agent and any end user.", max_length=64),
                ),
                (
                    "digest",
                    models.CharField(help_text="Of the scope and the client's history, with its input.", max_length=64),
                ),
                (
                    "fingerprint",
                    models.CharField(help_text="A digest of that history and the run's options.", max_length=64),
                ),
                ("key", models.CharField(blank=True, max_length=255, verbose_name="idempotency key")),
                (
                    "resumed_in",
                    sessions_app.models.base.IdField(
                        blank=True,
                        help_text="The snapshot in which the run stood, if it had started before.",
                        max_length=16,
                    ),
                ),
                (
                    "after_seq",
                    models.PositiveBigIntegerField(help_text="Its answer is in the run's events after this one."),
                ),
                (
                    "seen_seq",
                    models.PositiveBigIntegerField(
                        help_text="The last event of an answer that was sent whole.", null=True
                    ),
                ),
                (
                    "preface",
                    models.TextField(blank=True, help_text="What the run before wrote after its client had left."),
                ),
                (
                    "asides",
                    models.JSONField(
                        default=list, help_text="Texts that the client was sent and that no message holds."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "run",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="runs_app.run"),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="sessions_app.session"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ClientKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.CharField(
                        help_text="A digest of the name, the caller and the agent.", max_length=64, unique=True
                    ),
                ),
                ("data", models.JSONField(blank=True, default=dict, help_text="What its protocol has to remember.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="sessions_app.session"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredResponse",
            fields=[
                (
                    "exchange",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="response",
                        serialize=False,
                        to="agentsite.exchange",
                    ),
                ),
                ("parameters", models.JSONField(help_text="Those of the request that the response repeats.")),
            ],
        ),
        migrations.AddIndex(
            model_name="exchange",
            index=models.Index(fields=["digest", "-created_at"], name="exchange_by_history"),
        ),
        migrations.AddIndex(
            model_name="exchange",
            index=models.Index(
                condition=models.Q(("key", ""), _negated=True), fields=["scope", "key"], name="exchange_by_key"
            ),
        ),
    ]
