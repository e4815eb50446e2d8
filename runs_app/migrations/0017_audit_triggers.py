"""Triggers that keep audit entries as they were written. Django's `flush` must still be able to empty the table."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

TABLE = "runs_app_auditentry"
REFUSAL = "'An audit entry cannot be changed or deleted.'"

CREATE = {
    # SQLite has no TRUNCATE, and empties a table from its first row on. So only the oldest entry can ever go.
    "sqlite": [
        f"CREATE TRIGGER audit_no_update BEFORE UPDATE ON {TABLE} BEGIN SELECT RAISE(ABORT, {REFUSAL}); END",
        f"""CREATE TRIGGER audit_no_delete BEFORE DELETE ON {TABLE} WHEN OLD.id > (SELECT min(id) FROM {TABLE})
            BEGIN SELECT RAISE(ABORT, {REFUSAL}); END""",
    ],
    # The function is still there after a backup from before this migration is restored.
    "postgresql": [
        f"""CREATE OR REPLACE FUNCTION runs_app_audit_refuse() RETURNS trigger LANGUAGE plpgsql AS
            $$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = {REFUSAL}; END $$""",
        f"""CREATE TRIGGER audit_no_change BEFORE UPDATE OR DELETE ON {TABLE}
            FOR EACH ROW EXECUTE FUNCTION runs_app_audit_refuse()""",
    ],
}
DROP = {
    "sqlite": ["DROP TRIGGER audit_no_update", "DROP TRIGGER audit_no_delete"],
    "postgresql": ["DROP FUNCTION runs_app_audit_refuse CASCADE"],
}


def create(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in CREATE[schema_editor.connection.vendor]:
        schema_editor.execute(statement, params=None)


def drop(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in DROP[schema_editor.connection.vendor]:
        schema_editor.execute(statement, params=None)


class Migration(migrations.Migration):
    dependencies = [("runs_app", "0016_versions_evaluations_and_teams")]

    operations = [migrations.RunPython(create, drop)]
