"""What the console's views share."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def show(request: HttpRequest, template: str, **context: object) -> HttpResponse:
    return render(request, f"console/{template}.html", context)
