"""Putting what django-allauth does to a login on the record."""

from typing import Any

from allauth.account import signals as account
from allauth.mfa import signals as mfa
from allauth.mfa.models import Authenticator
from django.dispatch import receiver
from django.http import HttpRequest

from accounts.actions import logins
from accounts.actions.logins import Change
from accounts.models import User


@receiver(account.user_logged_in)
def signed_in(user: User, **signal: Any) -> None:
    logins.note_sign_in(user, "password")


@receiver(account.password_changed)
def password_changed(user: User, **signal: Any) -> None:
    logins.note_change(user, Change.PASSWORD_CHANGED)


@receiver(account.password_reset)
def password_reset(user: User, **signal: Any) -> None:
    logins.note_change(user, Change.PASSWORD_RESET)


@receiver(mfa.authenticator_added)
def added(request: HttpRequest, user: User, authenticator: Authenticator, **signal: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        logins.note_change(user, Change.SECOND_FACTOR_ADDED)
        logins.end_sessions(user, but=request.session.session_key)  # They never gave a code.


@receiver(mfa.authenticator_removed)
def removed(user: User, authenticator: Authenticator, **signal: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        logins.note_change(user, Change.SECOND_FACTOR_REMOVED)


@receiver(mfa.authenticator_reset)
def recovery_codes_made(user: User, **signal: Any) -> None:
    logins.note_change(user, Change.RECOVERY_CODES_MADE)


@receiver(mfa.authenticator_used)
def used(user: User, authenticator: Authenticator, **signal: Any) -> None:
    if authenticator.type == Authenticator.Type.RECOVERY_CODES:
        logins.note_change(user, Change.RECOVERY_CODE_USED)
