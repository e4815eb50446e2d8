import pytest

from tests.runs_app.mcp.servers import OFFICIAL, ROGUE, HttpServer, Registered, stdio


@pytest.fixture(scope="module", params=["stdio", "http", "sse"])
def official(request, api, tmp_path_factory):
    if request.param == "stdio":
        yield Registered(api, **stdio(OFFICIAL))
    else:
        with HttpServer(OFFICIAL, tmp_path_factory.mktemp("mcp"), sse=request.param == "sse") as server:
            yield Registered(api, **server.fields, headers={"X-Key": "open sesame"})


@pytest.fixture
def rogue(api):
    return Registered(api, **stdio(ROGUE))


@pytest.fixture
def rogue_http(tmp_path):
    with HttpServer(ROGUE, tmp_path) as server:
        yield server
