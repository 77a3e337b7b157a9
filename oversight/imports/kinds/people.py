"""What a download says of the person themselves: their name, and their pauses."""

from django.utils import timezone

from accounts.actions import pauses, people
from accounts.actor import Actor
from accounts.models import Pause
from accounts.modes import PAUSE_MODES
from conversations.redaction import require_plain_name
from oversight.imports.fields import Choice, Flag, Moment, Name, PastMoment, Text
from oversight.imports.kinds.entry import DownloadedForm, Entry
from oversight.imports.outcomes import ALREADY_HERE, RowOutcome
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
        started = author.tenant.pauses.create(**pause)
        pauses.begin(author, started)
        return RowOutcome(RowResult.STORED, target=started.pk)
