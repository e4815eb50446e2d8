import pytest

from tests.chaos import faults, trial


@pytest.mark.bubblewrap
@pytest.mark.timeout(400)
def test_runs_survive_one_fault_of_each_kind(cluster):
    audit = trial.hold(cluster, runs=36, faults=len(faults.KINDS), seed=1)
    assert audit.findings == []
    assert audit.figures["inputs"] == 36
    assert audit.figures["runs ended as answered"] >= 20
