"""The sensitive categories, as a person is asked about them."""

from collections.abc import Iterable

from django.utils.translation import gettext_lazy as _

from sentences.concerns import Concern

NAMES = {
    Concern.HEALTH: _("health"),
    Concern.RELIGION: _("religion"),
    Concern.ETHNICITY: _("ethnicity"),
    Concern.SEXUALITY: _("sexuality"),
    Concern.IMMIGRATION: _("immigration status"),
    Concern.POLITICS: _("politics"),
    Concern.UNION: _("union membership"),
    Concern.CRIMINAL_RECORD: _("criminal record"),
}
# The reason for which a fact in each waits for its person's consent.
CONSENT_CODES = {str(category): f"consent_{category}" for category in NAMES}


def in_words(categories: Iterable[str]) -> str:
    return str(_(" and ")).join(str(NAMES[Concern(category)]) for category in categories)


def needing_consent(codes: Iterable[str]) -> list[str]:
    """The categories that these reasons ask consent for."""
    given = set(codes)
    return [category for category, code in CONSENT_CODES.items() if code in given]
