"""What the tests stand on. Everything is real except the model, which follows a script in the user's message.

    from tests.support.scripts import call, hold, say, script

    def test_a_tool_result_reaches_the_model(api, session, each_model):
        run = api.ask(session, script(call("add", a=1, b=2), "It is 3."), model=each_model)
        assert run["output"] == "It is 3."

    def test_cancel_keeps_what_was_shown(api, session, probe):
        run = api.send(session, script(say("Half ", hold(probe), "never sent")))
        with api.stream(f"runs/{run['id']}/stream/") as events:
            events.until("text.delta")
        assert api.cancel(run)["status"] == "cancelled"
        assert api.texts(session, "assistant") == ["Half "]

    def test_an_unsafe_tool_is_not_run_again(make_site, probe):
        site = make_site()
        run = site.api.send(site.api.new_session(), script(call("unsafe", probe=probe, block=True)))
        probe.wait_reached()
        site.crash_and_restart()
        site.api.wait_for(run, "waiting")
        assert len(probe.trace) == 1

Fixtures
    site, api, outsider  A shared site, and clients for ada (staff) and bob. It has the models chat, responses, claude
                         and gemini ($1 in and $2 out for a million tokens), and the agent tester with tools.py's tools.
    session, each_model  A new session of ada's; each of the four models in turn.
    make_site            A private site, to stop, kill or configure.
    cluster, redis       A private site with .postgres, .redis and .worker(); a Redis server alone.
    model_server         .requests(script) lists what the model was sent.
    probe                A trace and a gate, for a script's `hold` or `wait` and for tools. Probe() makes more.
    page, open_page      Chromium, signed in as ada. A console error or CSP violation fails the test unless
                         `console.allow(pattern)` covers it. Keep tests that use the ORM in another module.
    db, client, ...      pytest-django's, on a database of this process that no site uses.

See scripts.py for what a step can do, client.py for the API helpers and waiting.py for `wait_until`.
When a test fails, its report has what each process logged meanwhile.

Options
    --database=sqlite|postgres  The database of site, make_site and pytest-django.
    AGENTSITE_TEST_NO_SKIPS=1   Fail, instead of skipping, where a marker's program is missing.
    AGENTSITE_TEST_DOWNLOADS=1  Run the tests marked local_model, which the variable above also does.

The markers browser, postgres and redis follow from the fixtures; add bubblewrap, local_model and slow by hand.
`make test` leaves out the slow ones, among them all that start a browser, Redis or a private site.
"""
