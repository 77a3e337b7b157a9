"""What a download says of the person themselves: their name, and their pauses."""

from dataclasses import replace
from datetime import MAXYEAR, datetime
from uuid import UUID

from django.utils import timezone

from accounts.actions import pauses, people
from accounts.actor import Actor
from accounts.models import Pause
from accounts.modes import PAUSE_MODES
from audit.vocabulary import Action
from conversations.redaction import require_plain_name
from imports.fields import Choice, Flag, Moment, Name, PastMoment, Text
from imports.kinds.entry import DownloadedForm, Entry
from imports.outcomes import ALREADY_HERE, CHANGED_SINCE, IMPORTED_BEFORE, RowOutcome
from oversight.models.imports import Import, RowResult


class NameForm(DownloadedForm):
    agent = Name()
    name = Text(max_length=100)


class NameEntry(Entry):
    form = NameForm

    @property
    def identity(self) -> tuple[object, ...]:
        return ()

    def read(self, actor: Actor) -> None:
        require_plain_name("name", self.row["name"])

    def write(self, author: Actor, batch: Import) -> RowOutcome:
        person = author.require_person()
        if person.name:
            return RowOutcome.because(RowResult.UNCHANGED, "has_a_name")
        people.rename(author, person, self.row["name"])
        return RowOutcome(RowResult.STORED)


class PauseForm(DownloadedForm):
    agent = Name()
    mode = Choice(choices=[(mode, mode) for mode in PAUSE_MODES])
    until = Moment(required=False)
    is_restriction = Flag(required=False)
    created_at = PastMoment()
    file_digest = Name()  # Our own finding too.

    def clean_until(self) -> datetime | None:
        """As in the API, the end of time means no end."""
        until = self.cleaned_data["until"]
        return None if until and until.year == MAXYEAR else until


class PauseEntry(Entry):
    form = PauseForm

    @property
    def identity(self) -> tuple[object, ...]:
        return (self.row["id"],)

    @property
    def is_over(self) -> bool:
        return self.row["until"] is not None and self.row["until"] <= timezone.now()

    def write(self, author: Actor, batch: Import) -> RowOutcome:
        assert author.person is not None
        row = self.row
        pause = {
            "person_key": author.person.key,
            "agent": author.agent,
            "mode": row["mode"],
            "until": row["until"],
            # Only compliance staff can lift a restriction, so the file's word makes none.
            "is_restriction": bool(row["is_restriction"] and row["is_sealed"]),
            "created_at": row["created_at"],
        }
        if author.tenant.pauses.filter(Pause.standing(), **pause).exists():
            return ALREADY_HERE
        id_here = self._id_here(author)
        if author.tenant.pauses.filter(pk=id_here).exists():  # A restore loses only its mark.
            return self.write_again(author)
        resumed = author.tenant.chain.events.filter(action=Action.PAUSE_ENDED)
        if resumed.filter(target__in=[row["id"], id_here]).exists():
            return CHANGED_SINCE
        started = author.tenant.pauses.create(pk=id_here, **pause)
        pauses.begin(author, started)
        return RowOutcome(RowResult.STORED, target=started.pk)

    def write_again(self, author: Actor) -> RowOutcome:
        return replace(IMPORTED_BEFORE, target=self._id_here(author))

    def _id_here(self, author: Actor) -> UUID:
        """Only the very file that brought the pause gives its id, and so may finish its work."""
        parts = (self.row["file_digest"], self.user, *self.identity)
        return UUID(author.tenant.keyed_hash("imported pause", *parts)[:32])
