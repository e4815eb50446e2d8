import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sessions_app", "0006_end_users"),
    ]

    operations = [
        migrations.AddField(
            model_name="filechange",
            name="link",
            field=models.BooleanField(
                db_default=False, default=False, help_text="It is a symbolic link to its content."
            ),
        ),
        migrations.CreateModel(
            name="Piece",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("index", models.PositiveIntegerField()),
                (
                    "part",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING, related_name="+", to="sessions_app.blob"
                    ),
                ),
                (
                    "whole",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pieces",
                        to="sessions_app.blob",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("whole", "index"), name="piece_placed_once")],
            },
        ),
    ]
