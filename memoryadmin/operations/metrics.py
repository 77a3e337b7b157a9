"""Prometheus metrics, summed over one `serve`'s processes. There are none without a token."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache

from jobs.models import Job
from memoryadmin.api.problems import problem
from memoryadmin.celery import last_successes

# prometheus_client reads this as it is imported, which is why it is imported late.
_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10)


@contextmanager
def shared_between_processes() -> Iterator[None]:
    if not settings.METRICS_TOKEN:
        yield
        return
    with TemporaryDirectory(prefix="memoryadmin-metrics-") as os.environ[_FOLDER]:
        yield


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    if settings.METRICS_TOKEN:
        _, requests, durations = _instruments()
        requests.labels(method, route, status).inc()
        durations.labels(method, route).observe(seconds)


@never_cache
def page(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    given = request.headers.get("Authorization", "")
    if not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
        return problem(401, "Send MEMORYADMIN_METRICS_TOKEN as `Authorization: Bearer …`.")
    from prometheus_client import CollectorRegistry, generate_latest, multiprocess
    from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

    registry = CollectorRegistry()
    registry.register(
        multiprocess.MultiProcessCollector(None) if _FOLDER in os.environ else _instruments()[0]
    )
    registry.register(_DataFolder())
    registry.register(_Jobs())
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_PLAIN_0_0_4)


@cache
def _instruments() -> tuple[Any, Any, Any]:
    from prometheus_client import CollectorRegistry, Counter, Histogram

    registry, labels = CollectorRegistry(), ["method", "route"]
    requests = Counter(
        "memoryadmin_requests", "Requests answered.", [*labels, "status"], registry=registry
    )
    durations = Histogram(
        "memoryadmin_request_seconds",
        "Time to answer.",
        labels,
        buckets=_BUCKETS,
        registry=registry,
    )
    return registry, requests, durations


class _DataFolder:
    """What the data folder shows, which is the same from every process and host."""

    def collect(self) -> Iterator[Any]:
        from prometheus_client.core import GaugeMetricFamily

        free = shutil.disk_usage(settings.HOME).free
        yield GaugeMetricFamily("memoryadmin_disk_free_bytes", "In the data folder.", value=free)
        tasks = GaugeMetricFamily(
            "memoryadmin_task_last_success_timestamp_seconds",
            "When each periodic task last finished, wherever it ran.",
            labels=["task"],
        )
        for name, at in last_successes().items():
            tasks.add_metric([name], at)
        yield tasks


class _Jobs:
    def collect(self) -> Iterator[Any]:
        from prometheus_client.core import GaugeMetricFamily

        failing = Q(attempts__gt=1) | Q(attempts=1, lease=None)
        by_task = Job.objects.values_list("task").annotate(
            n=Count("pk"), f=Count("pk", filter=failing)
        )
        try:
            counts = list(by_task)
        except (DatabaseError, InterfaceError):  # The other metrics matter most in an outage.
            return
        jobs = GaugeMetricFamily("memoryadmin_jobs", "Waiting or under way.", labels=["task"])
        failed = GaugeMetricFamily(
            "memoryadmin_jobs_failing", "Those whose last attempt failed.", labels=["task"]
        )
        for task, total, failures in counts:
            jobs.add_metric([task], total)
            failed.add_metric([task], failures)
        yield from (jobs, failed)
