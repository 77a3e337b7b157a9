from django.http import HttpRequest, HttpResponseBase


def detour(request: HttpRequest) -> HttpResponseBase | None:
    """Where a login must go before any door opens to it."""
    return None
