"""Short forms for the tests of workspaces and subagents."""

from tests.support.client import id_of
from tests.support.scripts import calls, invocation, script
from tests.support.waiting import wait_until

FILE_TOOLS = ["write_file", "read_file", "edit_file", "list_files", "search_files", "update_state"]
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(40))


def use(tool, /, **arguments):
    return invocation(tool, arguments)


def upload(api, session, path, data, **query):
    response = api.request("PUT", f"sessions/{id_of(session)}/files/{path}", content=data, params=query)
    assert response.status_code == 201, response.text
    return response.json()


def listed(api, session):
    return {file["path"]: file for file in api.rows(f"sessions/{id_of(session)}/files/")}


def workspace(api, session):
    route = f"sessions/{id_of(session)}/files"
    return {path: api.request("GET", f"{route}/{path}").content for path in listed(api, session)}


def outcomes(api, run):
    return [(made["status"], made["result"]) for made in api.tool_calls(run)]


def turn(api, session, *invocations):
    """Make the calls in one turn, and return the status and the result of each."""
    return outcomes(api, api.wait_for(api.send(session, script(calls(*invocations))), "completed"))


def child_runs(api, session, count=1):
    """The runs of a session's subagents, once there are this many."""
    wait_until(lambda: len(api.rows("sessions/", parent=id_of(session))) == count, f"{count} subagent(s)")
    return [api.rows(f"sessions/{child['id']}/runs/")[0] for child in api.rows("sessions/", parent=id_of(session))]
