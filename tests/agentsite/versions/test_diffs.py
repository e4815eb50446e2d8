from agentsite.dashboard.versions import diffs
from runs_app.actions import versions


def test_a_change_at_the_end_of_a_long_paragraph_shows(agent):
    start = "One sentence of many. " * 100 + "x" * 1200 + ". "
    old, new = (versions.draft(agent, {"instructions": f"{start}Refund {what}."}) for what in ("nothing", "all"))
    ((label, diff),) = diffs.between(old, new)
    changed = [(line.kind, line.text) for line in diff.lines if line.kind != "same"]
    assert (label, changed, diff.note) == (
        "Instructions",
        [("removed", "Refund nothing."), ("added", "Refund all.")],
        "",
    )


def test_all_subagents_differ_from_none(agent):
    ((label, diff),) = diffs.between(versions.history(agent).get(), versions.draft(agent, {"subagents": []}))
    assert (label, [line.text for line in diff.lines]) == ("Subagents", ["(all)"])
