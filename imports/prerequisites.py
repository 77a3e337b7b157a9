"""The agents and scopes that a download needs. A report keeps no names, so they are said once."""

from django.utils.translation import gettext as _

from accounts.access import members, scopes
from accounts.actions.scopes import NAME
from accounts.actor import Actor
from imports.files import Hints, read_file
from oversight.models.imports import Import, ImportFormat
from sentences.secrets import contains_secret

MOST_NAMED = 10


def missing(actor: Actor, batch: Import, data: bytes) -> list[str]:
    """Sentences for whoever has just uploaded `data`. Other files' rows are found by number."""
    if batch.format != ImportFormat.DOWNLOAD:
        return []
    rows = [record.fields for record in read_file(data, Hints()).records if record.fields]
    sentences = []
    for field, here, sentence in (
        ("agent", members.agents(actor), _("Agents to add, with memory on: %(names)s.")),
        ("scope", scopes.administered(actor), _("Scopes to add: %(names)s.")),
    ):
        lacking = {str(row.get(field, "")) for row in rows} - {each.name for each in here}
        names = sorted(n for n in lacking if NAME.fullmatch(n) and not contains_secret(n))
        if names:
            sentences.append(sentence % {"names": ", ".join(names[:MOST_NAMED])})
    return sentences
