"""A tenant's logo and colour, as pages link to them.

Both are public, because a link's page shows them before anyone is signed in. Each address
names its content, so a browser can keep it and a change shows at once.
"""

from dataclasses import dataclass

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from accounts.models import Branding, Tenant
from memoryadmin.pages import palette

_kept_for_a_year = cache_control(public=True, immutable=True, max_age=365 * 24 * 60 * 60)


@dataclass(frozen=True)
class Brand:
    name: str
    accent: str
    logo_url: str
    stylesheet_url: str


def brand_of(tenant: Tenant) -> Brand:
    accent, digest = tenant.brandings.values_list("accent", "logo_digest").first() or ("", "")
    return Brand(
        tenant.name,
        accent,
        logo_url=digest and reverse("brand-logo", args=[digest]),
        stylesheet_url=accent and reverse("brand-colours", args=[accent.removeprefix("#")]),
    )


@require_safe
@_kept_for_a_year
def logo(request: HttpRequest, digest: str) -> HttpResponse:
    if not (branding := Branding.across_tenants.filter(logo_digest=digest).first()):
        raise Http404
    return HttpResponse(bytes(branding.logo), content_type="image/png")


@require_safe
@_kept_for_a_year
def colours(request: HttpRequest, accent: str) -> HttpResponse:
    """A stylesheet, since the content security policy allows no style in the page."""
    rules = "".join(
        f"  --{name}: light-dark({light}, {dark});\n"
        for name, (light, dark) in palette.tokens(accent).items()
    )
    return HttpResponse(f":root {{\n{rules}}}\n", content_type="text/css")
