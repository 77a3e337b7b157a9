"""The application, with its routes and its model loaded, so that no request waits for them."""

import io
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application

_django = get_wsgi_application()

import_module(settings.ROOT_URLCONF)
import_module("facts.reader").reader()


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    if "HTTP_TRANSFER_ENCODING" in environ and not environ.get("CONTENT_LENGTH"):
        _measure_body(environ)
    return _django(environ, start_response)


def _measure_body(environ: dict[str, Any]) -> None:
    """Django would take a chunked body for an empty one. One that is too long gets its 413."""
    most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    body = environ["wsgi.input"].read(most + 1)
    environ["wsgi.input"] = io.BytesIO(body)
    environ["CONTENT_LENGTH"] = str(len(body) if len(body) <= most else sys.maxsize)
