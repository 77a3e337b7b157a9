from django.conf import settings
from django.urls import include, path, re_path

from memoryadmin.api import fallbacks
from memoryadmin.pages import branding, entrances

urlpatterns = [
    path("api/v1/", include("memoryadmin.api.urls")),
    path("", entrances.start, name="start"),
    path("link/<str:secret>", entrances.link, name="link"),
    path("sign-out", entrances.sign_out, name="sign-out"),
    re_path(r"^brand/(?P<digest>[0-9a-f]{64})\.png$", branding.logo, name="brand-logo"),
    re_path(r"^brand/(?P<accent>[0-9a-f]{6})\.css$", branding.colours, name="brand-colours"),
    path("", include("memoryadmin.health")),
    path("", include("memoryadmin.signin.urls")),
    path("", include("memoryadmin.api.mcp")),
    path("", include("memoryadmin.oauth.urls")),
    path("portal/", include("memoryadmin.portal.urls")),
    path("review/", include("memoryadmin.review.urls")),
    path("compliance/", include("memoryadmin.compliance.urls")),
    path("console/", include("memoryadmin.console.urls")),
]
if settings.DEMO:
    urlpatterns.append(path("demo/", include("memoryadmin.demo.urls")))

handler400 = fallbacks.bad_request
handler404 = fallbacks.not_found
handler500 = fallbacks.server_error
