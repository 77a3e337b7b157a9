"""The other side of our outgoing calls, served on loopback."""

import base64
import hashlib
import json
import secrets
import threading
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote_plus, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, rsa


class Peer:
    """A server whose `answer(request)` gives a status, headers and a body."""

    def __init__(self):
        self.requests = []
        peer = self

        class Handler(BaseHTTPRequestHandler):
            def handle_any(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                peer.requests.append(self)
                if answer := peer.answer(self):
                    status, headers, body = answer
                    self.send_response(status)
                    for name, value in {"Content-Length": len(body), **headers}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(body)

            do_GET = do_POST = handle_any

            def log_message(self, *args):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()

    def answer(self, request):
        return 204, {}, b""


@cache
def rsa_key():
    return rsa.generate_private_key(65537, 2048)


def as_json(document, status=200):
    return status, {"Content-Type": "application/json"}, json.dumps(document).encode()


class OpenIdProvider(Peer):
    """It insists on the client's secret, the redirect URI and PKCE, and takes a code once."""

    client_id = "memory client"
    audience = "https://memory.example"

    def __init__(self):
        super().__init__()
        self.client_secret = f"{secrets.token_hex(8)}:+/"
        self.auth_methods = ["client_secret_basic"]
        self.person = {"sub": "ana"}  # Whoever is signed in at the provider.
        self.path = ""  # What follows the host in its issuer.
        self.subject_types = ["public"]
        self.grants = {}
        self.keys = {}
        self.rotate()

    @property
    def issuer(self):
        return self.url + self.path

    @property
    def settings(self):
        return {
            "issuer": self.issuer,
            "client_id": self.client_id,
            "client_secret": self.client_secret,
            "audience": self.audience,
        }

    def rotate(self, algorithm="ES256"):
        self.kid, self.algorithm = secrets.token_hex(4), algorithm
        self.key = ec.generate_private_key(ec.SECP256R1()) if algorithm == "ES256" else rsa_key()
        jwk = jwt.get_algorithm_by_name(algorithm).to_jwk(self.key.public_key(), as_dict=True)
        self.keys[self.kid] = jwk | {"kid": self.kid}

    def claims(self, **changes):
        usual = {
            "iss": self.issuer,
            "aud": self.audience,
            "exp": int(time.time()) + 600,
            "sub": "ana",
        }
        return {name: value for name, value in (usual | changes).items() if value is not None}

    def token(self, **changes):
        return jwt.encode(self.claims(**changes), self.key, self.algorithm, {"kid": self.kid})

    def authorize(self, url):
        """Where the browser is sent back to."""
        asked = dict(parse_qsl(urlsplit(url).query))
        code = secrets.token_hex(8)
        self.grants[code] = asked, self.person
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def answer(self, request):
        match urlsplit(request.path).path.removeprefix(self.path):
            case "/.well-known/openid-configuration":
                return as_json(
                    {
                        "issuer": self.issuer,
                        "subject_types_supported": self.subject_types,
                        "authorization_endpoint": f"{self.url}/authorize",
                        "token_endpoint": f"{self.url}/token",
                        "jwks_uri": f"{self.url}/keys",
                        "token_endpoint_auth_methods_supported": self.auth_methods,
                    }
                )
            case "/keys":
                return as_json({"keys": list(self.keys.values())})
            case "/authorize":
                return 302, {"Location": self.authorize(request.path)}, b""
            case "/token":
                return self._redeem(request, dict(parse_qsl(request.body.decode())))
        return as_json({}, 404)

    def _redeem(self, request, form):
        client = [form.get("client_id"), form.get("client_secret")]
        if "client_secret_basic" in self.auth_methods:
            pair = base64.b64decode(request.headers.get("Authorization", "")[6:]).decode()
            client = [unquote_plus(part) for part in pair.split(":")]
        asked, person = self.grants.pop(form["code"], ({}, {}))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        if (
            client != [self.client_id, self.client_secret]
            or form["redirect_uri"] != asked.get("redirect_uri")
            or proof.decode().rstrip("=") != asked["code_challenge"]
        ):
            return as_json({"error": "invalid_grant"}, 400)
        claims = {"aud": self.client_id, "nonce": asked["nonce"], **person}
        for scope, claim in (("profile", "oid"), ("email", "email")):
            if scope not in asked["scope"].split():
                claims.pop(claim, None)
        return as_json({"id_token": self.token(**claims)})
