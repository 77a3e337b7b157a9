"""MCP authorization, by django-oauth-toolkit. See memoryadmin/oauth."""

from memoryadmin.settings import environment as env
from memoryadmin.settings.core import INSTALLED_APPS

INSTALLED_APPS += ["oauth2_provider"]

OAUTH2_PROVIDER_APPLICATION_MODEL = "oauth2_provider.Application"
OAUTH2_PROVIDER = {
    "OAUTH2_SERVER_CLASS": "oauthlib.oauth2.WebApplicationServer",  # Codes and refresh tokens only.
    "OAUTH2_VALIDATOR_CLASS": "memoryadmin.oauth.validator.Validator",
    "SCOPES": {"memory": "Recall, remember and forget"},
    # An app chooses the address that is fetched, so the operator must allow it.
    "CIMD_ENABLED": env.flag("MEMORYADMIN_FETCH_APP_DOCUMENTS"),
    "CIMD_METADATA_FETCHER": "memoryadmin.oauth.clients.MetadataFetcher",
    # Plain HTTP is for loopback addresses only: see `clients.is_safe_redirect`.
    "ALLOWED_REDIRECT_URI_SCHEMES": ["https", "http", "cursor"],
    "ALLOW_LOCALHOST_LOOPBACK": True,  # Claude Code returns to localhost, on any free port.
    # These say what our validator does, and keep `check --deploy` quiet.
    "REFRESH_TOKEN_REUSE_PROTECTION": True,
    "COMPLIANT_BCP_RFC9700_ACCESS_TOKEN_TRANSPORT": True,
    "COMPLIANT_BCP_RFC9700_AUTHZ_RESPONSE_ISS": True,
    "COMPLIANT_BCP_RFC9700_IMPLICIT_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PASSWORD_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PKCE_METHOD": True,
    "COMPLIANT_BCP_RFC9700_TOKEN_STORAGE": True,
}
