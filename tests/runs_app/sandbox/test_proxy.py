import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from runs_app.loop.types import ToolOptions
from runs_app.sandbox import bubblewrap
from runs_app.tools.registry import TOOLS, Terms
from tests.support.package_index import PackageIndex

pytestmark = pytest.mark.bubblewrap

CLIENT = b"""
import http.client, os, socket, sys, urllib.request
PROXY = os.environ["HTTPS_PROXY"].removeprefix("http://")
def ask(connection, url, body=None, **headers):
    try:
        connection.request("POST", url, body, headers)
        response = connection.getresponse()
        print(response.status, response.read().decode().strip())
    except OSError as error:
        print(error)
def proxy():
    return http.client.HTTPConnection(PROXY)
def tunnel(host):
    (connection := proxy()).set_tunnel(host)
    return connection
exec(sys.stdin.read())
"""


class Echo(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(self.path)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"{self.headers['Host']} {self.path} {len(body)}".encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def servers():
    made = [ThreadingHTTPServer(("127.0.0.1", 0), Echo) for _ in range(2)]
    for server in made:
        server.requests, server.host = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
    yield made
    for server in made:
        server.shutdown()
        server.server_close()


def client(workspace, program, network=False):
    workspace.store({"client.py": (CLIENT,)})
    return workspace.run(f"python3 client.py <<'END'\n{program}\nEND", network=network).split("\n")


@pytest.mark.parametrize("network", [False, True])
def test_only_listed_hosts_are_reached_and_a_refusal_names_the_host(workspace, servers, network):
    listed, other = (server.host for server in servers)
    workspace.use(allowed_hosts=[listed])
    refusal = f"The host {other} is refused: it is not in the environment's allowed_hosts."
    program = f"""
kept = proxy()
ask(kept, "http://{listed}/a?b", b"x" * 300_000, Expect="100-continue")
first = kept.sock
ask(kept, "http://{listed}", Host="other")
print(first is kept.sock is not None)
ask(kept, "http://{other}/", b"x" * 300_000)
ask(tunnel("{listed}"), "/c", b"x" * 300_000)
ask(tunnel("{other}"), "/")
ask(proxy(), "http://{listed}@{other}/")
ask(proxy(), "/no-host")
ask(http.client.HTTPConnection("{listed}"), "/direct")
"""
    assert client(workspace, program, network) == [
        f"200 {listed} /a?b 300000",
        f"200 {listed} / 0",
        "True",
        f"403 {refusal}",
        f"200 {listed} /c 300000",
        f"Tunnel connection failed: 403 {refusal}",
        f"403 {refusal}",
        "400 The proxy takes CONNECT, and requests for whole http:// URLs.",
        "[Errno 111] Connection refused",
        "[Exit code 0]",
        f"[{refusal}]",
    ]
    assert [server.requests for server in servers] == [["/a?b", "/", "/c"], []]
    assert not [thread for thread in threading.enumerate() if thread.name == "proxy"]


def test_a_wildcard_leads_to_no_private_address_and_other_names_are_not_looked_up(
    workspace, servers, monkeypatch, settings
):
    def resolve(host, *arguments, **options):
        asked.append(host)
        return real("127.0.0.1", *arguments, **options)

    asked, real, port = [], socket.getaddrinfo, servers[0].server_port
    workspace.use(allowed_hosts=["*.example.test", "Named.Example.test"], secrets={"TOKEN": "S3cretValue"})
    settings.AGENTSITE_ALLOWED_PRIVATE_HOSTS = ["exempt.example.test"]
    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    names = ["named.example.test.", "exempt.example.test", "a.example.test", "example.test", "S3cretValue.test"]
    lines = client(workspace, "\n".join(f"ask(proxy(), 'http://{name}:{port}/')" for name in names))
    assert [line[:3] for line in lines[:5]] == ["200", "200", "403", "403", "403"]
    assert "it has a private address" in lines[2]
    assert "s3cret" not in "".join(lines).lower()
    assert [name for name in asked if name.endswith("test")] == ["named.example.test", *names[1:3]]


def test_a_command_still_reaches_the_servers_that_it_starts(workspace):
    workspace.use(allowed_hosts=["example.test"])
    program = """
import http.server, threading
server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
server.RequestHandlerClass.log_message = lambda *_: None
threading.Thread(target=server.serve_forever, daemon=True).start()
print(urllib.request.urlopen(f"http://localhost:{server.server_port}/client.py").status)
"""
    assert client(workspace, program) == ["200", "[Exit code 0]"]


def test_a_listed_host_that_is_down_is_named(workspace):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unused.getsockname()[1]}"
        workspace.use(allowed_hosts=["127.0.0.1"])
        assert client(workspace, f"ask(proxy(), 'http://{host}/')")[0].startswith(
            f"502 The host {host} is allowed, but"
        )


def test_setup_installs_with_pip(workspace, settings):
    import pip  # noqa: PLC0415

    settings.AGENTSITE_SHELL_PATHS = pip.__path__
    with PackageIndex() as index:
        index.add("greeting", "1.0", {"greeting.py": "print('hello')"})
        setup = f"python3 {pip.__path__[0]}/__pip-runner__.py install --disable-pip-version-check -t .deps greeting"
        variables = {"PIP_INDEX_URL": index.url, "PYTHONPATH": ".deps"}
        workspace.use(setup=setup, variables=variables, allowed_hosts=[index.host])
        workspace.store({".gitignore": (b".deps/\n",)})
        assert workspace.run("python3 -m greeting").startswith("hello\n[Exit code 0]")
    assert list(workspace.entries) == [".gitignore"]


def test_allowed_hosts_make_a_call_unsafe_and_need_python(monkeypatch):
    terms, options = TOOLS["shell"].terms, ToolOptions(False, 1, True)
    assert terms(ToolOptions(False, 1, False)) == Terms("repeatable", contained=True)
    assert terms(options) == Terms("unsafe", contained=True)
    monkeypatch.setattr(bubblewrap, "PATH", "/nowhere")
    assert "needs python3" in terms(options).unavailable
