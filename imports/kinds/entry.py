from abc import ABC, abstractmethod
from typing import ClassVar

from django import forms

from accounts.actor import Actor
from accounts.models import PERSONAL
from imports.fields import Fields, Flag, Name
from imports.outcomes import IMPORTED_BEFORE, RowOutcome
from oversight.models.imports import Import, RowResult


class DownloadedForm(forms.Form):
    """What every entry of a download has."""

    id = forms.UUIDField(required=False)
    user = Name(max_length=255, required=True)
    agent = Name(required=True)
    is_sealed = Flag(required=False)  # Our own finding, never the file's word.


class Entry(ABC):
    """A row, read. Nothing but `faults` means anything unless that is empty."""

    form: ClassVar[type[forms.Form]]
    is_learning: ClassVar[bool] = False  # Whether it needs an agent whose memory is on.

    def __init__(self, fields: Fields) -> None:
        form = self.form(fields)
        self.fields = fields
        self.faults = list(form.errors)
        self.row = form.cleaned_data

    @property
    def user(self) -> str:
        return self.row["user"]

    @property
    def agent(self) -> str:
        return self.row.get("agent", "")

    @property
    def scope(self) -> str:
        return self.row.get("scope") or PERSONAL

    @property
    def is_over(self) -> bool:
        """Whether it has outlived the time that it was given."""
        return False

    @property
    def identity(self) -> tuple[object, ...] | None:
        """What is the same in every download of it. With this, it is brought in only once."""
        return None

    def read(self, actor: Actor) -> None:  # noqa: B027
        """The slow work, done before the chain is locked. It may raise `Invalid`."""

    def ask_ahead(self, actor: Actor) -> None:  # noqa: B027
        """Once read, put to the models what `write` will ask them."""

    def findings_to_save(self) -> Fields:
        """What `read` found, as fields that spare it the work next time."""
        return {}

    def forecast(self, actor: Actor) -> RowOutcome:
        """What its words alone decide, once read. A preview looks at no one's memory."""
        return RowOutcome(RowResult.WAITING)

    @abstractmethod
    def write(self, author: Actor, batch: Import) -> RowOutcome:
        """Keep it, once read. The caller holds the chain."""

    def write_again(self, author: Actor) -> RowOutcome:
        """Whatever has become of it since an import brought it in, that stands."""
        return IMPORTED_BEFORE
