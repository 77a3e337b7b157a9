"""The Model Context Protocol, over streamable HTTP, with no session and no stream."""

from django.urls import path

from memoryadmin.api.mcp.views import endpoint

urlpatterns = [path("mcp", endpoint, name="mcp")]
