"""An erasure's counts, in the words that staff know."""

from django.utils.translation import gettext_lazy as _

from facts.models import Erasure

STORES = {
    "facts": _("Facts"),
    "versions": _("Versions"),
    "vectors": _("Search entries"),
    "proposals": _("Proposals"),
    "quotes": _("Quotes"),
    "conversations": _("Conversations"),
    "turns": _("Conversation turns"),
    "summaries": _("Conversation summaries"),
    "task_states": _("Task states"),
    "trace_steps": _("Trace steps"),
    "recalls": _("Recall records"),
    "notes": _("Typed reasons"),
    "exports": _("Exports"),
    "import_rows": _("Rows waiting to be imported"),
}


def removed(erasure: Erasure) -> list[tuple[str, int]]:
    """A label and a count for each store that lost something."""
    counts = dict.fromkeys(STORES, 0) | erasure.counts  # PostgreSQL keeps no order of keys.
    return [(str(STORES.get(store, store)), count) for store, count in counts.items() if count]
