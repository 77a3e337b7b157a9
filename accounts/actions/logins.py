"""Staff logins. One may serve several tenants, so what happens to it is recorded in each."""

from enum import StrEnum
from uuid import UUID

from allauth.mfa.models import Authenticator
from django.contrib.sessions.models import Session
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from accounts.access.operators import Operator
from accounts.actions import credentials, operators
from accounts.actor import Actor
from accounts.errors import Conflict, Invalid
from accounts.models import Person, User
from audit import chain, journal
from audit.vocabulary import Action, Via
from database.batches import each_row


class Change(StrEnum):
    PASSWORD_CHANGED = "password_changed"
    PASSWORD_RESET = "password_reset"
    RESET_LINK_ISSUED = "reset_link_issued"
    SECOND_FACTOR_ADDED = "second_factor_added"
    SECOND_FACTOR_REMOVED = "second_factor_removed"
    RECOVERY_CODES_MADE = "recovery_codes_made"
    RECOVERY_CODE_USED = "recovery_code_used"
    SWITCHED_OFF = "switched_off"
    SWITCHED_ON = "switched_on"


@transaction.atomic
def join_as_new(invitation: str, email: str, password: str) -> Person:
    try:
        login = User.objects.create_user(email, password)
    except IntegrityError:
        raise Invalid(
            "email", _("This address has a login already. Sign in with it to accept.")
        ) from None
    return credentials.accept_invitation(invitation, login)


def note_sign_in(login: User, method: str) -> None:
    _record(login, Action.SIGNED_IN, method)


def note_change(login: User, change: Change, by: Operator | None = None) -> None:
    _record(login, Action.LOGIN_CHANGED, change, by)


@transaction.atomic
def set_active(operator: Operator, login: User, *, active: bool) -> None:
    if login.pk == operator.login:
        raise Conflict(_("You cannot switch your own login off or on."))
    change = Change.SWITCHED_ON if active else Change.SWITCHED_OFF
    note_change(login, change, operator)
    _set_active(login, active)


@transaction.atomic
def remove_second_factor(operator: Operator, login: User) -> None:
    """For a lost phone. The password is still needed, and then a new authenticator."""
    note_change(login, Change.SECOND_FACTOR_REMOVED, operator)
    Authenticator.objects.filter(user=login).delete()
    end_sessions(login)


def end_sessions(login: User, *, but: str | None = None) -> None:
    for session in each_row(Session.objects.exclude(pk=but)):
        if session.get_decoded().get("_auth_user_id") == str(login.pk):
            session.delete()


def drop_if_unused(login: User | None) -> None:
    if login and not login.is_staff and not login.people.exists():
        end_sessions(login)  # A staff session holds the email address.
        login.delete()


@transaction.atomic
def _record(login: User, action: Action, reason: str, by: Operator | None = None) -> None:
    def add(author: chain.Author, target: UUID, subject: UUID | None) -> None:
        chain.record(author, action, target=target, subject=subject, reason=reason)
        if reason == Change.SWITCHED_OFF:
            chain.outlive_restore(author, action, login=login.pk)

    if by or login.is_staff:
        operator = by or Operator(login=login.pk)
        with operators.writing(operator):
            add(operator, login.pk, None)
    # The login's own id stays off a tenant's chain, or people could be joined across tenants.
    for person in login.people.select_related("tenant").order_by("tenant_id"):
        actor = Actor.operator(person.tenant) if by else Actor(person.tenant, Via.CONSOLE, person)
        with chain.writing(actor):
            add(actor, person.pk, person.pk)


def _set_active(login: User, active: bool) -> None:
    login.is_active = active
    login.save(update_fields=["is_active"])
    if not active:  # Or they would come back to life with the login.
        end_sessions(login)


@journal.replays(Action.LOGIN_CHANGED)
def _switch_off_again(chain_id: UUID, entry: journal.Entry) -> None:
    for login in User.objects.filter(pk=entry["login"]):
        _set_active(login, False)
