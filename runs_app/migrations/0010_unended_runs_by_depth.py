from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs_app", "0009_approvals_bind_the_session"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="run",
            index=models.Index(condition=models.Q(("ended_at", None)), fields=["depth"], name="run_unended_by_depth"),
        ),
    ]
