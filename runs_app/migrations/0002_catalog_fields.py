from typing import Any

import django.core.validators
from django.db import migrations, models


def mark_answered(apps: Any, schema_editor: Any) -> None:
    completed = apps.get_model("sessions_app", "Turn").objects.filter(status="completed").exclude(run_id="")
    apps.get_model("runs_app", "LanguageModel").objects.filter(name__in=completed.values("model")).update(answered=True)


class Migration(migrations.Migration):
    dependencies = [
        ("sessions_app", "0002_search_index"),
        ("runs_app", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="agent",
            name="retired",
            field=models.BooleanField(
                db_default=False, default=False, help_text="Not offered for new work. What already uses it goes on."
            ),
        ),
        migrations.AddField(
            model_name="agent",
            name="subagents",
            field=models.JSONField(
                blank=True, help_text="A list of the agents that its task tool may name. Null: all of them.", null=True
            ),
        ),
        migrations.AddField(
            model_name="languagemodel",
            name="answered",
            field=models.BooleanField(
                db_default=False, default=False, editable=False, help_text="It has ever answered."
            ),
        ),
        migrations.AddField(
            model_name="languagemodel",
            name="cache_write_price",
            field=models.FloatField(
                blank=True,
                help_text="USD a million tokens.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1000000),
                ],
            ),
        ),
        migrations.AddField(
            model_name="languagemodel",
            name="last_error",
            field=models.TextField(
                blank=True,
                db_default="",
                default="",
                editable=False,
                help_text="Why it failed, if it has not answered since.",
            ),
        ),
        migrations.AddField(
            model_name="languagemodel",
            name="protocol",
            field=models.CharField(
                blank=True,
                choices=[("responses", "Responses"), ("chat", "Chat completions")],
                db_default="",
                default="",
                help_text="Empty: the provider's usual.",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="languagemodel",
            name="reported",
            field=models.JSONField(
                editable=False, help_text="Its window and abilities, as its server says.", null=True
            ),
        ),
        migrations.AddField(
            model_name="languagemodel",
            name="retired",
            field=models.BooleanField(
                db_default=False, default=False, help_text="Not offered for new work. What already uses it goes on."
            ),
        ),
        migrations.AlterField(
            model_name="languagemodel",
            name="provider",
            field=models.CharField(
                choices=[
                    ("openai", "OpenAI"),
                    ("anthropic", "Anthropic"),
                    ("google", "Google"),
                    ("openrouter", "OpenRouter"),
                    ("azure", "Azure OpenAI"),
                    ("bedrock", "Amazon Bedrock"),
                    ("vertex", "Google Vertex AI"),
                    ("ollama", "Ollama"),
                    ("openai-compatible", "OpenAI-compatible"),
                    ("local", "This machine"),
                ],
                max_length=30,
            ),
        ),
        migrations.RunPython(mark_answered, migrations.RunPython.noop),
    ]
