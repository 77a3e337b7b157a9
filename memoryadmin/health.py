import shutil

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path

from facts.reader import reader
from memoryadmin import celery, startup
from memoryadmin.api.problems import come_back
from memoryadmin.operations import data_folder, metrics, outages

LOW_DISK = 50 * 2**20


def healthz(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "ok"})


def readyz(request: HttpRequest) -> HttpResponse:
    """Ready while the database answers and the data folder is its own. The rest can wait."""
    try:
        reason, answers = data_folder.problem(), True
    except (DatabaseError, InterfaceError):
        reason, answers = "The database does not answer.", False
    except (OSError, ImproperlyConfigured):
        reason, answers = "The data folder cannot be read.", True
    checks = {"database": answers, "disk": _has_room(), "model": reader().models is not None}
    if settings.REDIS_URL:
        checks["redis"] = not startup.redis_trouble()
        checks["background"] = celery.is_running()
    if reason:
        body = {"status": "unavailable", "reason": reason, **checks}
        return come_back(JsonResponse(body, status=503), outages.RETRY_AFTER)
    return JsonResponse({"status": "ok" if all(checks.values()) else "degraded", **checks})


def _has_room() -> bool:
    try:
        return shutil.disk_usage(settings.HOME).free > LOW_DISK
    except OSError:
        return False


urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("readyz", readyz, name="readyz"),
    path("metrics", metrics.page, name="metrics"),
]
