import shutil

from django.conf import settings
from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path

from audit.models import Chain
from facts.reader import reader
from memoryadmin import startup
from memoryadmin.api.problems import come_back
from memoryadmin.operations import metrics, outages

LOW_DISK = 50 * 2**20


def healthz(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "ok"})


def readyz(request: HttpRequest) -> HttpResponse:
    """Ready while the database answers: agents can be served without any of the rest."""
    checks = {
        "database": _database_answers(),
        "disk": shutil.disk_usage(settings.HOME).free > LOW_DISK,
        "model": reader().models is not None,
    }
    if settings.REDIS_URL:
        checks["redis"] = not startup.redis_trouble()
    if not checks["database"]:
        unavailable = JsonResponse({"status": "unavailable", **checks}, status=503)
        return come_back(unavailable, outages.RETRY_AFTER)
    return JsonResponse({"status": "ok" if all(checks.values()) else "degraded", **checks})


def _database_answers() -> bool:
    try:
        Chain.objects.exists()
    except (DatabaseError, InterfaceError):
        return False
    return True


urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("readyz", readyz, name="readyz"),
    path("metrics", metrics.page, name="metrics"),
]
