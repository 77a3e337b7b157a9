"""Telling a reviewer what became of their decisions."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import ngettext_lazy

from facts.review.decisions import Fate, Tally

APPROVED: Any = ngettext_lazy("Approved %d proposal.", "Approved %d proposals.")
REJECTED: Any = ngettext_lazy(
    "Rejected %d proposal and erased its words.", "Rejected %d proposals and erased their words."
)
SETBACKS: dict[Fate, Any] = {
    Fate.ALREADY_APPROVED: ngettext_lazy(
        "%d proposal had already been approved. That decision stands.",
        "%d proposals had already been approved. Those decisions stand.",
    ),
    Fate.ALREADY_REJECTED: ngettext_lazy(
        "%d proposal had already been rejected. That decision stands.",
        "%d proposals had already been rejected. Those decisions stand.",
    ),
    Fate.GONE: ngettext_lazy(
        "%d proposal is no longer waiting for you, so nothing was done to it.",
        "%d proposals are no longer waiting for you, so nothing was done to them.",
    ),
    Fate.CHANGED: ngettext_lazy(
        "%d proposal was not decided, because a fact that it touches changed after you saw it. "
        "Look at it again.",
        "%d proposals were not decided, because facts that they touch changed after you saw them. "
        "Look at them again.",
    ),
    Fate.NEEDS_CHOICE: ngettext_lazy(
        "%d contradiction is still waiting: choose whether to replace the old fact or keep both.",
        "%d contradictions are still waiting: for each, replace the old fact or keep both.",
    ),
    Fate.REFUSED: ngettext_lazy(
        "%d proposal cannot be approved as it is, and is still waiting.",
        "%d proposals cannot be approved as they are, and are still waiting.",
    ),
}


def report(request: HttpRequest, tally: Tally, decided: Any) -> None:
    if count := tally.fates[Fate.DECIDED]:
        messages.success(request, decided % count)
    for fate, wording in SETBACKS.items():
        if count := tally.fates[fate]:
            reasons = sorted(tally.refusals) if fate == Fate.REFUSED else []
            messages.warning(request, " ".join([wording % count, *reasons]))
