"""The connection that Celery makes for a rediss:// address, to a real Redis."""

import os
import subprocess
import sys

import pytest

from tests.faults.services import Redis
from tests.servers import free_port

pytestmark = pytest.mark.slow

CONNECT = "from memoryadmin.celery import app; app.connection_for_write().connect()"


class RedisWithTls(Redis):
    def __init__(self, folder):
        super().__init__()
        self.tls_port, self.certificate, key = free_port(), folder / "cert.pem", folder / "key.pem"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext"
        files = ("-keyout", key, "-out", self.certificate)
        command = [*request.split(), "subjectAltName=DNS:localhost", *files]
        subprocess.run(command, check=True, capture_output=True)
        self.options = ("--tls-port", str(self.tls_port), "--tls-auth-clients", "no")
        self.options += ("--tls-cert-file", self.certificate, "--tls-key-file", key)

    def launch(self):
        plain = ("--bind", "127.0.0.1", "--port", str(self.port), "--save", "")
        command = ["redis-server", *plain, *self.options]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True)


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    with RedisWithTls(tmp_path_factory.mktemp("tls")) as running:
        yield running


@pytest.mark.parametrize(
    ("host", "trusted_by", "complaint"),
    [
        ("localhost", "nothing", "certificate verify failed"),
        ("127.0.0.1", "system", "mismatch"),
        ("127.0.0.1", "address", "mismatch"),
        ("localhost", "system", ""),
        ("localhost", "address", ""),
    ],
)
def test_the_certificate_and_its_name_are_checked(secure, host, trusted_by, complaint):
    query = f"?ssl_ca_certs={secure.certificate}" if trusted_by == "address" else ""
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "memoryadmin.settings",
        "REDIS_URL": f"rediss://{host}:{secure.tls_port}/0{query}",
        **({"SSL_CERT_FILE": str(secure.certificate)} if trusted_by == "system" else {}),
    }
    command = [sys.executable, "-c", CONNECT]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert complaint in done.stderr
    assert bool(done.returncode) == bool(complaint), done.stderr
