from django.urls import path

from memoryadmin.oauth import discovery, views

RESOURCE = ".well-known/oauth-protected-resource"

app_name = "oauth"
urlpatterns = [
    path(".well-known/oauth-authorization-server", discovery.server, name="server"),
    path(RESOURCE, discovery.ResourceMetadata.as_view(), name="resource"),
    path(f"{RESOURCE}/mcp", discovery.ResourceMetadata.as_view(), name="resource-mcp"),
    path(f"{RESOURCE}/mcp/", discovery.ResourceMetadata.as_view(), name="resource-mcp-slash"),
    path("oauth/register", views.register, name="register"),
    path("oauth/token", views.token, name="token"),
    path("oauth/revoke", views.revoke, name="revoke"),
]
