import re

from django.utils.translation import gettext as _

from accounts.actor import Actor
from accounts.errors import Invalid
from accounts.text import storable
from audit.models import Event
from sentences.normalise import fold
from sentences.secrets import contains_secret

MAX_LENGTH = 500
_EMAIL_ADDRESS = re.compile(r"\w@[\w-]+\.\w")


def annotate(actor: Actor, event: Event, text: str) -> None:
    """Keep a typed reason beside its event. It is erased with the event's subject or target."""
    if text := checked(text, "reason"):
        actor.tenant.notes.create(event=event, text=text)


def checked(text: str, field: str) -> str:
    text = storable(field, text)
    if len(text) > MAX_LENGTH:
        raise Invalid(field, _("Use at most %(most)d characters.") % {"most": MAX_LENGTH})
    if contains_secret(text):
        raise Invalid(field, _("This looks like it holds a password, key or number. Leave it out."))
    return text


def require_reason(reason: str) -> None:
    if not any(character.isalnum() for character in reason):
        raise Invalid("reason", _("Give a reason, in words or as a case number."))
    refuse_addresses(reason)


def refuse_addresses(reason: str, field: str = "reason") -> None:
    if _EMAIL_ADDRESS.search(fold(reason)):
        message = _("Leave out email addresses. Others may read this, and it stays on the record.")
        raise Invalid(field, message)
