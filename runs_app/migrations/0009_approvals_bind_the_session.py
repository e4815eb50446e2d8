from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("runs_app", "0008_inherited_approvals"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="run",
            name="inherited_approvals",
        ),
    ]
