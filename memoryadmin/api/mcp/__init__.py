"""The Model Context Protocol, over streamable HTTP, with no session and no stream."""

from django.urls import path

from memoryadmin.api.mcp.views import endpoint

# People type this address into settings, and a client shows them only "Not Found".
urlpatterns = [path("mcp", endpoint, name="mcp"), path("mcp/", endpoint, name="mcp-slash")]
