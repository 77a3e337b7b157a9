"""How an app that has only the MCP address finds where to sign in (RFC 9728 and RFC 8414)."""

from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from oauth2_provider.settings import oauth2_settings
from oauth2_provider.views.metadata import OAuthProtectedResourceMetadataView
from oauth2_provider.www_authenticate import build_bearer_challenge

from memoryadmin.addresses import public_url
from memoryadmin.oauth.clients import GRANT_TYPES
from memoryadmin.pages.tenant_prefix import without_prefix


def issuer(request: HttpRequest) -> str:
    return public_url("/", request).removesuffix("/")


def challenge(request: HttpRequest) -> str:
    """`WWW-Authenticate` for a request to the MCP address that has no working credential."""
    metadata = public_url(reverse("oauth:resource") + request.get_full_path(), request)
    # The scope comes first, or Codex would take the `?scope=` in the metadata's address for it.
    said = {"scope": " ".join(oauth2_settings.SCOPES)}
    if "Authorization" in request.headers:
        said["error"] = "invalid_token"
    return str(build_bearer_challenge(request, said, resource_metadata_url=metadata))


class ResourceMetadata(OAuthProtectedResourceMetadataView):
    def get_resource(self, request: HttpRequest) -> str:
        """The address just as the app has it, with any `?scope=`: VS Code compares the two."""
        own_path = without_prefix(reverse("oauth:resource"))
        address = without_prefix(request.get_full_path()).removeprefix(own_path)
        return issuer(request) + (address if address.startswith("/") else "/mcp")

    def get_authorization_servers(self, request: HttpRequest) -> list[str]:
        return [issuer(request)]


@require_safe
@never_cache
def server(request: HttpRequest) -> JsonResponse:
    def url(name: str) -> str:
        return public_url(reverse(name), request)

    return JsonResponse(
        {
            "issuer": issuer(request),
            "authorization_endpoint": url("portal:authorize"),
            "token_endpoint": url("oauth:token"),
            "registration_endpoint": url("oauth:register"),
            "revocation_endpoint": url("oauth:revoke"),
            "scopes_supported": list(oauth2_settings.SCOPES),
            "response_types_supported": ["code"],
            "response_modes_supported": ["query"],
            "grant_types_supported": GRANT_TYPES,
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": ["none"],
            "revocation_endpoint_auth_methods_supported": ["none"],
            "client_id_metadata_document_supported": oauth2_settings.CIMD_ENABLED,
            "authorization_response_iss_parameter_supported": True,
        }
    )
