"""The one way to call an address that a tenant entered.

The name is resolved once and the socket goes to the very address that was checked, so a name
cannot pass the check and then point elsewhere. No redirect is followed and no proxy is used.
"""

import ipaddress
import socket
import ssl
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpcore
from django.conf import settings
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from accounts.errors import Invalid

TIMEOUT = 5.0  # Seconds, for the whole exchange.
MAX_REPLY = 256 * 1024
MAX_URL = 500

_GLOBAL_UNICAST_V6 = ipaddress.ip_network("2000::/3")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ipaddress.ip_network("192.0.0.0/24")  # Global, to older Pythons.


class Failure(TextChoices):
    MALFORMED = "malformed", _("The address must be a full URL, with no password or # part.")
    NOT_HTTPS = "not_https", _("The address must start with https://.")
    PRIVATE = "private", _("The address is on a private network, which this server may not call.")
    UNKNOWN_HOST = "unknown_host", _("The address's host name was not found.")
    NO_CONNECTION = "no_connection", _("The connection failed, or its certificate is not trusted.")
    TIMEOUT = "timeout", _("The reply took too long.")
    TOO_LARGE = "too_large", _("The reply was too large.")


class Unreachable(Exception):
    def __init__(self, failure: Failure) -> None:
        super().__init__(str(failure.label))
        self.failure = failure


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes


def require_callable(field: str, url: str) -> None:
    """Refuse what is plainly not allowed as it is entered. Names are checked at every call."""
    try:
        _check(url)
    except Unreachable as error:
        raise Invalid(field, str(error)) from None


def is_callable(url: str) -> bool:
    with suppress(Unreachable):
        _check(url)
        return True
    return False


def send(
    method: str, url: str, headers: Mapping[str, str] | None = None, body: bytes | None = None
) -> Reply:
    _check(url)
    sent = {"Host": urlsplit(url).netloc, "User-Agent": "memoryadmin", **(headers or {})}
    with ExitStack() as cleanup:
        network = _GuardedNetwork(cleanup)
        pool = cleanup.enter_context(httpcore.ConnectionPool(_tls(), network_backend=network))
        try:
            with pool.stream(method, url, headers=list(sent.items()), content=body) as response:
                reply = Reply(response.status, _read(response))
        except (httpcore.NetworkError, httpcore.ProtocolError, httpcore.TimeoutException):
            network.require_in_time()
            raise Unreachable(Failure.NO_CONNECTION) from None
        network.require_in_time()  # A reply with no length just ends when it is cut off.
        return reply


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv4Address):
        return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS
    if ip in _NAT64:
        return is_public(str(ipaddress.IPv4Address(ip.packed[-4:])))
    return ip.is_global and ip in _GLOBAL_UNICAST_V6 and not (ip.sixtofour or ip.teredo)


class _GuardedNetwork(httpcore.SyncBackend):
    def __init__(self, cleanup: ExitStack) -> None:
        self.cleanup = cleanup
        self.deadline = time.monotonic() + TIMEOUT

    @property
    def time_left(self) -> float:
        return self.deadline - time.monotonic()

    def require_in_time(self) -> float:
        if (left := self.time_left) <= 0:
            raise Unreachable(Failure.TIMEOUT)
        return left

    def connect_tcp(
        self, host: str, port: int, *args: Any, **kwargs: Any
    ) -> httpcore.NetworkStream:
        addresses = _resolve(host, port)
        for tried, address in enumerate(addresses):
            share = self.require_in_time() / (len(addresses) - tried)
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                stream = super().connect_tcp(address, port, share)
                self._cut_off_at_deadline(stream.get_extra_info("socket"))
                return stream
        raise httpcore.ConnectError

    def _cut_off_at_deadline(self, connected: socket.socket) -> None:
        """A timeout on each read would let a peer hold us for ever, one byte at a time."""
        twin = self.cleanup.enter_context(connected.dup())  # TLS takes the original over.

        def cut_off() -> None:
            with suppress(OSError):
                twin.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(self.time_left, cut_off)
        timer.start()
        self.cleanup.callback(timer.cancel)


def _check(url: str) -> None:
    is_plain = url.isascii() and url.isprintable() and not set(url) & set(" #\\")
    try:
        parts = urlsplit(url)
        has_host = parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        has_host = False
    if not (is_plain and has_host and len(url) <= MAX_URL):
        raise Unreachable(Failure.MALFORMED)
    if parts.scheme not in (("https", "http") if settings.ALLOW_PRIVATE_ADDRESSES else ("https",)):
        raise Unreachable(Failure.NOT_HTTPS)
    with suppress(ValueError):  # The host is a name.
        _require_allowed("::1" if parts.hostname == "localhost" else str(parts.hostname))


def _resolve(host: str, port: int) -> list[str]:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Unreachable(Failure.UNKNOWN_HOST) from None
    addresses = [str(address[0]) for *_kind, address in found]
    for address in addresses:
        _require_allowed(address)
    return addresses


def _require_allowed(address: str) -> None:
    if not (settings.ALLOW_PRIVATE_ADDRESSES or is_public(address)):
        raise Unreachable(Failure.PRIVATE)


def _read(response: httpcore.Response) -> bytes:
    body = b""
    for chunk in response.iter_stream():
        body += chunk
        if len(body) > MAX_REPLY:
            raise Unreachable(Failure.TOO_LARGE)
    return body


@cache
def _tls() -> ssl.SSLContext:
    return httpcore.default_ssl_context()
