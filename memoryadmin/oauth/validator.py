"""The toolkit's validator, with our rows in place of its grants and tokens.

oauthlib calls these methods as it works through a request, so their signatures are its own.
"""

from typing import Any

from oauth2_provider.models import Application
from oauth2_provider.oauth2_validators import OAuth2Validator
from oauth2_provider.settings import oauth2_settings
from oauthlib.common import Request
from oauthlib.oauth2 import InvalidGrantError, TemporarilyUnavailableError

from accounts.access.oauth import with_secret
from accounts.actions import credentials, oauth
from accounts.errors import Unauthenticated, Unavailable
from accounts.models import OAuthToken


class Validator(OAuth2Validator):
    def client_authentication_required(self, request: Request) -> bool:
        return False  # No app has a secret. PKCE and the rotation of tokens protect it.

    def authenticate_client_id(self, client_id: str | None, request: Request) -> bool:
        """Unlike the toolkit's, it fetches nothing: a stranger cannot make us call an address."""
        request.client = Application.objects.filter(client_id=client_id).first()
        return request.client is not None

    def validate_scopes(self, *args: Any) -> bool:
        return True  # There is one scope, which is granted whatever the app asks for.

    def is_within_original_scope(self, *args: Any) -> bool:
        return True

    def get_original_scopes(self, *args: Any) -> list[str]:
        return list(oauth2_settings.SCOPES)

    def validate_code(self, client_id: str, code: str, client: Any, request: Request) -> bool:
        return _present(request, code, OAuthToken.Kind.CODE)

    def validate_refresh_token(self, refresh_token: str, client: Any, request: Request) -> bool:
        return _present(request, refresh_token, OAuthToken.Kind.REFRESH)

    def get_code_challenge(self, code: str, request: Request) -> str:
        return str(request.presented.code_challenge)

    def get_code_challenge_method(self, code: str, request: Request) -> str:
        return "S256"

    def confirm_redirect_uri(
        self, client_id: str, code: str, redirect_uri: str, client: Any, request: Request
    ) -> bool:
        return bool(redirect_uri == request.presented.redirect_uri)

    def save_bearer_token(self, token: dict[str, Any], request: Request) -> None:
        try:
            issued = oauth.exchange(request.presented)
        except Unauthenticated as error:
            raise InvalidGrantError(str(error), request=request) from None
        except Unavailable as error:
            raise TemporarilyUnavailableError(str(error), status_code=429) from None
        token.update(
            access_token=issued.access,
            refresh_token=issued.refresh,
            expires_in=int(credentials.TOKEN_LIFE.total_seconds()),
            scope=" ".join(oauth2_settings.SCOPES),
        )

    def invalidate_authorization_code(self, *args: Any) -> None:
        """`exchange` has used it up, in the transaction that issued the tokens."""

    def revoke_token(self, token: str, token_type_hint: str | None, request: Request) -> None:
        for found in with_secret(token).filter(application=request.client):
            oauth.disconnect(found)


def _present(request: Request, secret: str, kind: str) -> bool:
    request.presented = with_secret(secret).filter(kind=kind, application=request.client).first()
    return request.presented is not None
