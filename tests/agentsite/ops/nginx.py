"""The real nginx on deploy/nginx.conf, with only its addresses and its certificate changed."""

import ssl
import subprocess

import httpx2

from tests.support import requirements
from tests.support.processes import CHECKOUT, Process
from tests.support.servers import Server

MAIN = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    include site.conf;
}
"""


class Nginx(Server):
    """`url` is the site's AGENTSITE_URL, and `port` takes plain HTTP."""

    def __init__(self, site):
        self.site, self.url = site, site.env["AGENTSITE_URL"]

    def start(self):
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
        make += " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
        subprocess.run(make.split(), cwd=self.folder, check=True, capture_output=True)
        self.tls = ssl.create_default_context(cafile=self.folder / "fullchain.pem")
        changes = {
            "127.0.0.1:8000": f"127.0.0.1:{self.site.port}",
            "listen 80;": f"listen 127.0.0.1:{self.port};",
            "listen 443": f"listen {self.url.removeprefix('https://')}",
            "listen [::]": "# listen [::]",
            "/etc/letsencrypt/live/agents.example.com": str(self.folder),
        }
        text = (CHECKOUT / "deploy/nginx.conf").read_text()
        for old, new in changes.items():
            assert old in text
            text = text.replace(old, new)
        (self.folder / "site.conf").write_text(text)
        (self.folder / "nginx.conf").write_text(MAIN)
        command = [requirements.nginx(), "-e", "stderr", "-p", self.folder, "-c", self.folder / "nginx.conf"]
        self.process = Process(command, self.folder / "nginx.log")
        with self.client() as http:
            self.process.wait_ready(lambda: http.get("/healthz").is_success)

    def stop(self):
        self.process.kill()

    def client(self, address="127.0.0.1", **options):
        """One that trusts the certificate, and calls from this loopback address."""
        transport = httpx2.HTTPTransport(verify=self.tls, local_address=address)
        return httpx2.Client(base_url=self.url, transport=transport, trust_env=False, timeout=30, **options)
