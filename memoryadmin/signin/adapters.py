"""Where django-allauth's defaults are not ours."""

import logging
import time
from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from django.conf import settings
from django.http import HttpRequest

from accounts import encryption
from memoryadmin.addresses import public_url
from memoryadmin.mail import mail_is_delivered

logger = logging.getLogger(__name__)

SIGNED_IN_AT = "signed_in_at"


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def login(self, request: HttpRequest, user: Any) -> None:
        super().login(request, user)
        request.session[SIGNED_IN_AT] = time.time()

    def is_reauthentication_required(self, *, app: str, **kwargs: Any) -> bool:
        """Not straight after signing in, when a new login sets up its second factor."""
        since = time.time() - self.request.session.get(SIGNED_IN_AT, 0)
        is_fresh = since < settings.ACCOUNT_REAUTHENTICATION_TIMEOUT
        return not is_fresh and super().is_reauthentication_required(app=app, **kwargs)

    def add_message(
        self,
        request: HttpRequest,
        level: int,
        message_template: str | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        if (
            message_template != "account/messages/logged_in.txt"
        ):  # The page that follows shows as much.
            super().add_message(request, level, message_template, *args, **kwargs)

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        if not mail_is_delivered():  # No reset link or email address belongs in a log.
            return
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:  # An error page would tell a stranger that the login exists.
            logger.error("Could not send %s: %s", template_prefix, type(error).__name__)

    def get_reset_password_from_key_url(self, key: str) -> str:
        path = urlsplit(super().get_reset_password_from_key_url(key)).path
        return public_url(path, self.request)


class SecondFactorAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return encryption.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return encryption.decrypt(encrypted_text)
