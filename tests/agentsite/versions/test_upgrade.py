from tests.upkeep.database import sql
from tests.upkeep.promises import RELEASES, filling


def test_the_first_releases_revisions_turns_and_spend_get_their_versions(make_site):
    site = make_site(blank=True, serve=False, **filling.ENVIRONMENT)
    release = next(folder for folder in RELEASES if folder.name == "0.1.0")
    site.command("restore", release / f"{'postgresql' if site.postgres else 'sqlite'}.zip")

    def count(rows):
        return int(*sql(site, f"SELECT count(*) FROM {rows}"))

    versions = "runs_app_agentversion v JOIN runs_app_agent a ON a.id = v.agent_id"
    assert (
        count(f"{versions} AND a.version = v.number AND a.revision_id = v.revision_id") == count("runs_app_agent") > 0
    )
    assert count(f"{versions} WHERE v.model_id IS NOT NULL") == count("runs_app_revision WHERE kind = 'agent'")
    turns = f"{versions} JOIN sessions_app_turn t ON t.agent_revision = v.revision_id AND t.agent_version = v.number"
    assert count(turns) == count("sessions_app_turn WHERE agent_revision IS NOT NULL") > 0
    calls = "runs_app_modelcall c JOIN sessions_app_turn t ON t.id = c.turn_id"
    assert count(f"{calls} AND c.agent_version = t.agent_version") == count(calls) > 0
