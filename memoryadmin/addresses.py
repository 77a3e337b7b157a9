from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from accounts.models import Tenant
from memoryadmin.pages import tenant_prefix

DEFAULT_PORT = 8000


def public_url(
    path: str, request: HttpRequest | None = None, *, tenant: Tenant | None = None
) -> str:
    """A link for someone else to follow: under MEMORYADMIN_URL, or wherever we were reached.

    A link to a staff page names its `tenant`.
    """
    path = tenant_prefix.address_in(tenant, path) if tenant else tenant_prefix.without_prefix(path)
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL + path
    if request:
        return request.build_absolute_uri(path)
    last_served = settings.HOME / "address"
    return (last_served.read_text() if last_served.exists() else local_url(DEFAULT_PORT)) + path


def invitation_url(secret: str, request: HttpRequest | None = None) -> str:
    return public_url(reverse("invitation", args=[secret]), request)


def local_url(port: int) -> str:
    return f"http://127.0.0.1:{port}"


def note_served_at(port: int) -> None:
    """So that commands run beside the server print links that reach it."""
    (settings.HOME / "address").write_text(local_url(port))
