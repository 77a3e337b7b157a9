"""What one caller may take of a web process. It is decided in memory, before any SQL.

A credential has a rate, and a tenant has a share of the threads. A credential's tenant is known
from its last request; until then it has a share of its own, as a browser's session always does.
Recalls have a second share, so that none waits for a thread behind writes that wait for the lock.
"""

import json
import math
from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Lock
from time import monotonic, sleep

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from database.fair_semaphore import FairSemaphore
from imports.records import MAX_BYTES, MAX_MEGABYTES
from memoryadmin.api.authentication import TENANT
from memoryadmin.api.fallbacks import too_large
from memoryadmin.api.problems import come_back, problem
from memoryadmin.operations.requests import Handler

AT_WORK = 4  # In each share. The rest of its requests wait, in order,
IN_FLIGHT = 128  # up to this many in all.
LONGEST_WAIT = 60
BURST_SECONDS = 5
REFUSAL_PAUSE = 0.002
MOST_REMEMBERED = 20_000
MAX_UPLOAD = MAX_BYTES + 2**20  # The largest import, and the form around it.
RECALL_PATHS = ("/api/v1/recall", "/api/v1/context")
MCP_PATHS = ("/mcp", "/mcp/")


@dataclass(slots=True)
class _Caller:
    share: Hashable
    paid_until: float = 0.0

    def spend(self, rate: int) -> float:
        """Pay for one request, or else return the seconds until it can be paid for."""
        now = monotonic()
        until = max(self.paid_until, now) + 1 / rate
        if (wait := until - now - BURST_SECONDS) > 0:
            return wait
        self.paid_until = until
        return 0


@dataclass(slots=True)
class _Share:
    semaphore: FairSemaphore = field(default_factory=lambda: FairSemaphore(AT_WORK))
    in_flight: int = 0


class Limits:
    def __init__(self, respond: Handler) -> None:
        self._respond = respond
        self._callers: OrderedDict[int, _Caller] = OrderedDict()
        self._shares: dict[Hashable, _Share] = {}
        self._guard = Lock()
        self._refusing = Lock()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        length = request.META.get("CONTENT_LENGTH", "")
        if str(length).isdecimal() and int(length) > MAX_UPLOAD:
            return too_large(request, MAX_MEGABYTES)
        if not (secret := _secret_of(request)):
            return self._respond(request)
        with self._guard:
            caller = self._caller(hash(secret))
            wait = caller.spend(settings.RATE_LIMIT) if settings.RATE_LIMIT else 0
        if wait:
            too_fast = f"A credential may make {settings.RATE_LIMIT} requests a second."
            return self._refuse(too_fast, math.ceil(wait))
        if (response := self._within_share((caller.share, _is_recall(request)), request)) is None:
            return self._refuse("This tenant has too many requests under way.", 1)
        caller.share = request.META.get(TENANT, caller.share)
        return response

    def _refuse(self, why: str, seconds: int) -> HttpResponseBase:
        """One at a time, with a pause: refusing a flood at full speed would take the whole CPU."""
        with self._refusing:
            sleep(REFUSAL_PAUSE)
        return come_back(problem(429, why), seconds)

    def _caller(self, key: int) -> _Caller:
        caller = self._callers.setdefault(key, _Caller(share=key))
        self._callers.move_to_end(key)
        if len(self._callers) > MOST_REMEMBERED:
            self._callers.popitem(last=False)
        return caller

    def _within_share(self, owner: Hashable, request: HttpRequest) -> HttpResponseBase | None:
        with self._guard:
            share = self._shares[owner] = self._shares.get(owner) or _Share()
            if share.in_flight >= IN_FLIGHT:
                return None
            share.in_flight += 1
        try:
            if not share.semaphore.enter(LONGEST_WAIT):
                return None
            try:
                return self._respond(request)
            finally:
                share.semaphore.leave()
        finally:
            with self._guard:
                share.in_flight -= 1
                if not share.in_flight:
                    del self._shares[owner]


def _is_recall(request: HttpRequest) -> bool:
    if request.path_info in MCP_PATHS:
        # The view says what is wrong with a message that cannot be read.
        with suppress(ValueError, LookupError, TypeError, RecursionError, RequestDataTooBig):
            return json.loads(request.body)["params"]["name"] == "recall"
    return request.path_info in RECALL_PATHS


def _secret_of(request: HttpRequest) -> str:
    if words := request.META.get("HTTP_AUTHORIZATION", "").split():
        return words[-1]
    return request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
