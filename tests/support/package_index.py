"""A package index on loopback, from which pip really installs.

with PackageIndex() as index:
    index.add("greeting", "1.0", {"greeting.py": "WORD = 'hello'"})
    index.add_installed("pytest")
    environment = {"variables": {"PIP_INDEX_URL": index.url}, "allowed_hosts": [index.host]}
"""

import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

WHEEL = "Wheel-Version: 1.0\nGenerator: tests\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
OF_AN_INSTALLATION = {"RECORD", "INSTALLER", "REQUESTED", "direct_url.json"}


class PackageIndex(ThreadingHTTPServer):
    """`requests` lists the paths that were asked for."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}/simple/"
        self.wheels, self.requests = {}, []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def add(self, name, version, files):
        """Offer a wheel with these files, from path to text or bytes."""
        stem = f"{canonicalize_name(name).replace('-', '_')}-{version}"
        info = next((path.partition("/")[0] for path in files if path.endswith("info/METADATA")), f"{stem}.dist-info")
        described = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        files = {f"{info}/METADATA": described, **files, f"{info}/WHEEL": WHEEL}
        files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
        with zipfile.ZipFile(wheel := io.BytesIO(), "w") as archive:
            for path, content in files.items():
                archive.writestr(path, content)
        self.wheels[f"{stem}-py3-none-any.whl"] = wheel.getvalue()

    def add_installed(self, name):
        """Offer a pure Python package that the tests' own interpreter has, and all that it depends on."""
        found = metadata.distribution(name)
        paths = [path for path in found.files if path.parts[0] != ".." and path.suffix != ".pyc"]
        files = {str(path): path.read_binary() for path in paths if path.name not in OF_AN_INSTALLATION}
        self.add(found.name, found.version, files)
        for needed in map(Requirement, found.requires or ()):
            if not needed.marker or needed.marker.evaluate({"extra": ""}):
                self.add_installed(needed.name)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.requests.append(self.path)
        name, wheels = self.path.strip("/").rpartition("/")[2], self.server.wheels
        links = [f'<a href="/files/{w}">{w}</a>' for w in wheels if canonicalize_name(w.partition("-")[0]) == name]
        body = wheels.get(name) or "\n".join(links).encode()
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "application/zip" if name in wheels else "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
