from django.utils.translation import gettext as _

from accounts.errors import Invalid
from sentences.normalise import UnreadableText, clean


def storable(field: str, text: str) -> str:
    """A field's text in the form that is stored, or an error that names the field."""
    try:
        return clean(text)
    except UnreadableText:
        raise Invalid(field, _("This holds a character that cannot be stored.")) from None
