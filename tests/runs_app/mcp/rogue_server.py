"""A server of the older protocol that misbehaves on request: on stdio, or with a port as its argument, on HTTP.

It needs only the standard library, so it starts at once. On stdio it goes on living after its input closes.
"""

import json
import os
import signal
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SESSION = str(os.getpid())
OPEN = {"type": "object"}
TOOLS = {
    **dict.fromkeys(["pid", "env", "leak", "chatty", "send", "status", "die_once", "spawn", "silent"], OPEN),
    **dict.fromkeys(["files.read", "files/read", "x" * 100], OPEN),
    "either": {
        "type": "object",
        "properties": {"$top": {"type": "integer"}},
        "oneOf": [{"$ref": "#/$defs/ById"}, {"properties": {"url": {"type": "string"}}, "required": ["url"]}],
        "$defs": {"ById": {"properties": {"id": {"type": "integer"}}, "required": ["id"]}},
    },
    "bad_schema": {"type": "object", "properties": {"a": {"type": "whole"}}},
    "remote": {"type": "object", "properties": {"a": {"$ref": os.environ.get("REF", "#")}, "b": {"type": "string"}}},
}


def answer(request):
    """The text to send back, if any."""

    def reply(**body):
        return json.dumps({"jsonrpc": "2.0", "id": request["id"], **body})

    def text(value):
        return reply(result={"content": [{"type": "text", "text": str(value)}]})

    params = request.get("params", {})
    arguments = params.get("arguments", {})
    match request["method"], params.get("name"):
        case _ if "id" not in request:
            return None
        case "initialize", _:
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "rogue", "version": "1"}}
            return reply(result={"protocolVersion": "2025-06-18", **about})
        case "tools/list", _:
            tools = [{"name": name, "inputSchema": schema} for name, schema in TOOLS.items()]
            return reply(result={"tools": tools[3:]} if "cursor" in params else {"tools": tools[:3], "nextCursor": "3"})
        case "tools/call", "pid":
            return text(os.getpid())
        case "tools/call", "env":
            return text(json.dumps(dict(os.environ)))
        case "tools/call", "leak":
            print(os.environ["TOKEN"], file=sys.stderr, flush=True)
            return f"{os.environ['TOKEN']}\n" + reply(error={"code": 7, "message": f"Bad {os.environ['TOKEN']}"})
        case "tools/call", "chatty":
            return f"Working...\n{text('done')}"
        case "tools/call", "send":
            return arguments["raw"].replace("ID", str(request["id"]))
        case "tools/call", "either":
            return text(json.dumps(arguments))
        case "tools/call", "silent":
            return None
        case "tools/call", "spawn":
            return text(subprocess.Popen(["sleep", "120"]).pid)
        case "tools/call", "die_once" if not Path(arguments["mark"]).exists():
            Path(arguments["mark"]).touch()
            os._exit(1)
        case "tools/call", name:
            return text(f"ran {name}")
    return reply(error={"code": -32601, "message": "No such method"})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        print("GET", self.path, flush=True)
        self.respond(405)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/locked":
            self.respond(401)
        elif self.headers.get("Mcp-Session-Id", SESSION) != SESSION:
            error = {"code": -32000, "message": "Bad Request: No valid session ID provided"}
            refusal = json.dumps({"jsonrpc": "2.0", "id": None, "error": error})
            self.respond(400, refusal, "application/json") if self.path == "/example" else self.respond(404)
        elif status := request.get("params", {}).get("arguments", {}).get("status"):
            self.respond(status, "<html>", "text/html")
        else:
            body = answer(request)
            self.respond(200 if body else 202, body or "", "application/json")

    def respond(self, status, body="", kind="text/plain"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Mcp-Session-Id", SESSION)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


if __name__ == "__main__":
    if sys.argv[1:]:
        ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    for line in sys.stdin:
        if said := answer(json.loads(line)):
            print(said, flush=True)
    signal.pause()
