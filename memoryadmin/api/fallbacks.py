"""The site's answers when no view gave one: a problem for a program, a page for a person."""

import sys

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from memoryadmin.api.problems import come_back, problem
from memoryadmin.operations import outages


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if _is_api(request):
        return problem(400, "The request's host, size or encoding is not acceptable.")
    return defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if _is_api(request):
        return problem(404, "No such route or id. Routes have no trailing slash.")
    return defaults.page_not_found(request, exception)


def too_large(request: HttpRequest, megabytes: int) -> HttpResponse:
    if _is_api(request):
        return problem(413, f"The body is too large. A file is at most {megabytes} MB.")
    return HttpResponse(render_to_string("413.html", {"megabytes": megabytes}), status=413)


def server_error(request: HttpRequest) -> HttpResponse:
    if outages.is_outage(sys.exception()):
        return come_back(_unavailable(request), outages.RETRY_AFTER)
    if _is_api(request):
        return problem(500, "The server failed. Nothing was half written; try again.")
    return defaults.server_error(request)


def _unavailable(request: HttpRequest) -> HttpResponse:
    if _is_api(request):
        return problem(503, "Storage is unreachable, busy or full. Try again shortly.")
    return HttpResponse(render_to_string("503.html"), status=503)


def _is_api(request: HttpRequest) -> bool:
    return request.path.startswith(("/api/", "/mcp"))
