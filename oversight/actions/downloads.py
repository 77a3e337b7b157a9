from typing import Any

from accounts.actor import Actor
from audit import chain
from audit.vocabulary import Action
from oversight.access.bundle import bundle


def download_own_memory(actor: Actor, *, file_format: str) -> dict[str, Any]:
    """A person's copy of all that is kept about them. The server keeps no file of it."""
    person = actor.require_person()
    kept = bundle(actor, person)
    with chain.writing(actor):
        chain.record(
            actor, Action.MEMORY_DOWNLOADED, target=person.pk, subject=person.pk, format=file_format
        )
    return kept
