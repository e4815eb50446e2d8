"""A minimal OpenID Connect provider that signs in at once, for the answers that a correct one never gives."""

import json
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

KEY = RSAKey.generate_key(2048, {"kid": "only"})


@contextmanager
def small_issuer():
    with SmallIssuer() as issuer:
        Thread(target=issuer.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield issuer
        finally:
            issuer.shutdown()


class SmallIssuer(ThreadingHTTPServer):
    """`claims` and `metadata` lie over the usual ones. `userinfo` is a status and a body, or None for no endpoint."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = self.name = f"http://127.0.0.1:{self.server_port}"
        self.claims, self.metadata, self.userinfo, self.key = {}, {}, None, KEY
        self.header = {"alg": "RS256", "kid": "only"}
        self.nonce = self.token_form = None

    def discovery(self):
        found = {f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token", "userinfo")}
        if self.userinfo is None:
            del found["userinfo_endpoint"]
        return found | {"issuer": self.name, "jwks_uri": f"{self.url}/jwks"} | self.metadata

    def id_token(self):
        now = int(time.time())
        usual = {"iss": self.name, "aud": "agentsite", "sub": "1", "iat": now, "exp": now + 60, "nonce": self.nonce}
        claims = {name: value for name, value in (usual | self.claims).items() if value is not None}
        return jwt.encode(self.header, claims, self.key)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer, url = self.server, urlsplit(self.path)
        match url.path:
            case "/.well-known/openid-configuration":
                self.reply(200, issuer.discovery())
            case "/jwks":
                self.reply(200, {"keys": [KEY.as_dict(private=False)]})
            case "/authorization":
                asked = dict(parse_qsl(url.query))
                issuer.nonce = asked["nonce"]
                self.reply(302, {}, f"{asked['redirect_uri']}?{urlencode({'code': 'c', 'state': asked['state']})}")
            case "/userinfo":
                self.reply(*issuer.userinfo)
            case _:
                self.reply(404, {})

    def do_POST(self):
        self.server.token_form = dict(parse_qsl(self.rfile.read(int(self.headers["content-length"])).decode()))
        self.reply(200, {"access_token": "a", "token_type": "Bearer", "id_token": self.server.id_token()})

    def reply(self, status, body, location=None):
        self.send_response(status)
        self.send_header(*(("location", location) if location else ("content-type", "application/json")))
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass
