"""The guard's refusals are tested with no network: look-ups and connections are stand-ins."""

import socket
import time
from contextlib import suppress
from types import SimpleNamespace

import pytest
from cryptography import x509

from accounts import outbound
from accounts.outbound import Failure, Unreachable
from tests.signin.peers import Peer
from tests.signin.tls import serve_over_tls, trust

PUBLIC = "93.184.215.14"
NOT_PUBLIC = [
    *("127.0.0.1", "127.8.8.8", "0.0.0.0", "10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1"),
    *("100.64.0.1", "192.0.0.192", "198.18.0.1", "224.0.0.1", "255.255.255.255"),
    *("::", "::1", "fe80::1", "fe80::1%1", "fd00::1", "fec0::1", "ff02::1"),
    *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::1"),
]


@pytest.fixture
def network(monkeypatch):
    """Names resolve to `answers`, in turn. Connections are noted, and never made."""
    fake = SimpleNamespace(answers=[], dialled=[])

    def resolve(host, port, **options):
        if not fake.answers:
            raise socket.gaierror
        return [(0, 0, 0, "", (address, port)) for address in fake.answers.pop(0)]

    def dial(address, *args, **options):
        fake.dialled.append(address)
        raise ConnectionRefusedError

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(socket, "create_connection", dial)
    return fake


def failure(url):
    with pytest.raises(Unreachable) as raised:
        outbound.send("GET", url)
    return raised.value.failure


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_name_with_any_private_address_is_never_dialled(network, address):
    network.answers = [[PUBLIC, address]]
    assert failure("https://hooks.example/") == Failure.PRIVATE
    assert network.dialled == []


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800::1", f"64:ff9b::{PUBLIC}"])
def test_address_that_was_checked_is_the_one_dialled(network, address):
    network.answers = [[address], ["127.0.0.1"]]
    assert failure("https://hooks.example/") == Failure.NO_CONNECTION
    assert network.dialled == [(address, 443)]


def test_address_in_another_notation_is_judged_by_what_it_resolves_to(network):
    network.answers = [["127.0.0.1"]]
    assert failure("https://2130706433/") == Failure.PRIVATE


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://10.0.0.1/", Failure.PRIVATE),
        ("https://[::1]/", Failure.PRIVATE),
        ("https://LOCALHOST/", Failure.PRIVATE),
        ("http://hooks.example/", Failure.NOT_HTTPS),
        ("ftp://hooks.example/", Failure.NOT_HTTPS),
        ("hooks.example", Failure.MALFORMED),
        ("https://name@hooks.example/", Failure.MALFORMED),
        ("https://hooks.example:99999/", Failure.MALFORMED),
        ("https://hooks.example/a\r\nb", Failure.MALFORMED),
        ("https://[hooks/", Failure.MALFORMED),
        ("https://hööks.example/", Failure.MALFORMED),
    ],
)
def test_plainly_wrong_address_is_refused_as_it_is_entered(acme, network, url, expected):
    assert failure(url) == expected
    for reply in (
        acme.app.post("/webhooks", {"url": url}),
        acme.app.put("/provider", {"issuer": url, "client_id": "memory"}),
    ):
        assert reply.json()["errors"][0]["message"] == expected.label
    assert network.dialled == []


def test_unknown_name_is_named_as_the_cause(network):
    assert failure("https://hooks.example/") == Failure.UNKNOWN_HOST


def test_redirect_is_not_followed(endpoint):
    endpoint.answer = lambda request: (307, {"Location": f"{endpoint.url}/next"}, b"")
    assert outbound.send("GET", endpoint.url).status == 307
    assert len(endpoint.requests) == 1


def test_large_reply_is_refused(endpoint):
    endpoint.answer = lambda request: (200, {}, b"x" * (outbound.MAX_REPLY + 1))
    assert failure(endpoint.url) == Failure.TOO_LARGE


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nSlow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_reply_that_drips_is_cut_off(endpoint, monkeypatch, start):
    def drip(request):
        with suppress(OSError):
            request.wfile.write(start)
            for _ in range(500):
                request.wfile.write(b"x")
                time.sleep(0.02)
            endpoint.finished = True

    monkeypatch.setattr(outbound, "TIMEOUT", 0.3)
    endpoint.answer, endpoint.finished = drip, False
    assert failure(endpoint.url) == Failure.TIMEOUT
    assert not endpoint.finished


def test_certificate_must_be_trusted_and_match_the_name(loopback_allowed, monkeypatch, tmp_path):
    peer = Peer()
    file = serve_over_tls(peer, tmp_path, x509.DNSName("localhost"))
    port = peer.server.server_port
    monkeypatch.setattr(socket, "getaddrinfo", lambda *a, **k: [(2, 1, 6, "", ("127.0.0.1", port))])
    with peer:
        assert failure(f"https://localhost:{port}/") == Failure.NO_CONNECTION
        trust(file, monkeypatch)
        assert outbound.send("GET", f"https://localhost:{port}/").status == 204
        assert failure(f"https://127.0.0.1:{port}/") == Failure.NO_CONNECTION
