"""What a turn costs the database, as a count. The benchmarks have the times."""

from tests.support.scripts import call, script

A_TURN = 27


def test_a_turn_takes_the_same_few_statements_however_long_the_history(make_site, probe):
    modules = "tests.support.tools,tests.runs_app.loop.statement_log"
    api = make_site(AGENTSITE_MODULES=modules, AGENTSITE_LEASE_SECONDS="600", STATEMENT_PROBE=probe).api
    session = api.new_session(title="Counted")

    def statements(calls):
        before = len(probe.trace)
        run = api.ask(session, script(*(call("add", a=place, b=1) for place in range(calls)), "Done."))
        assert run["status"] == "completed"
        return len(probe.trace) - before

    def fewest(calls):
        """The log is the whole process's, so a run's count can include a transaction that is not its own."""
        return min(statements(calls) for _ in range(3))

    statements(1)
    short, long = fewest(2), fewest(22)
    assert (long - short) / 20 == A_TURN
    assert fewest(2) == short
