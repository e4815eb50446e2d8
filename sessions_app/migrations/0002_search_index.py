from typing import Any

from django.db import migrations

STATEMENTS = {
    "sqlite": [
        "CREATE VIRTUAL TABLE sessions_app_index "
        "USING fts5(terms, content='', detail=none, columnsize=0, tokenize=ascii)"
    ],
    "postgresql": [
        "CREATE TABLE sessions_app_index (rowid bigint NOT NULL, terms tsvector NOT NULL)",
        "CREATE INDEX sessions_app_index_rowid ON sessions_app_index (rowid)",
        "CREATE INDEX sessions_app_index_terms ON sessions_app_index USING gin (terms)",
    ],
}


def create(apps: Any, editor: Any) -> None:
    for statement in STATEMENTS[editor.connection.vendor]:
        editor.execute(statement)


def drop(apps: Any, editor: Any) -> None:
    editor.execute("DROP TABLE sessions_app_index")


class Migration(migrations.Migration):
    dependencies = [("sessions_app", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
