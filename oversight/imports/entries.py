"""What one row may hold, and the draft that it becomes."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone

from accounts.models import PERSONAL
from facts.actions.keeping import Keeping
from facts.drafts import Draft, Source
from facts.models import FactType, Origin
from sentences.normalise import UnreadableText, clean

MAX_JUDGED = 4000
MAX_LINES = 20
MAX_LINE = 300

_FLAGS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "0"), False
)
# Besides ISO 8601, only forms in which the day cannot be taken for the month.
_DAYS = ("%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y", "%d.%m.%Y")
_MOMENTS = [day + clock for day in _DAYS for clock in ("", " %H:%M", " %H:%M:%S")]


class Text(forms.CharField):
    def to_python(self, value: Any) -> str | None:
        if isinstance(value, dict | list | bool | float):
            raise ValidationError("Not text.")
        text = super().to_python(value)
        try:
            clean(text or "")
        except UnreadableText:
            raise ValidationError("Not storable.") from None
        return text


class Choice(forms.ChoiceField):
    def to_python(self, value: Any) -> str:
        return str(value or "").strip().lower()


class Flag(forms.Field):
    def to_python(self, value: Any) -> bool | None:
        word = str(value).strip().lower()
        if value is not None and word not in _FLAGS:
            raise ValidationError("Neither true nor false.")
        return _FLAGS.get(word)


class Moment(forms.Field):
    """A time with no offset is UTC, whoever imports it."""

    def to_python(self, value: Any) -> datetime | None:
        if value is None:
            return None
        with timezone.override(UTC), suppress(OverflowError):
            return forms.DateTimeField(input_formats=_MOMENTS).clean(str(value)).astimezone(UTC)
        raise ValidationError("Out of range.")


class Lines(forms.Field):
    """A list, or a cell with a line for each item."""

    def to_python(self, value: Any) -> list[str]:
        items = value.splitlines() if isinstance(value, str) else value or []
        if not isinstance(items, list) or len(items) > MAX_LINES:
            raise ValidationError("Not a short list.")
        return [Text(max_length=MAX_LINE, required=False).clean(item) for item in items]


class EntryForm(forms.Form):
    """Its messages are never shown, as they may quote the row. Only the field's name is."""

    text = Text(max_length=MAX_JUDGED)
    user = Text(max_length=255, required=False)
    agent = Text(max_length=100)
    scope = Text(max_length=100, required=False)
    type = Choice(choices=FactType.choices, required=False)
    topic = Text(max_length=100, required=False)
    origin = Choice(choices=Origin.choices, required=False)
    quote = Text(max_length=1000, required=False)
    said_at = Moment(required=False)
    expires_at = Moment(required=False)
    always = Flag(required=False)
    standing_order = Flag(required=False)
    steps = Lines(required=False)
    pitfalls = Lines(required=False)
    pinned = Flag(required=False)
    all_agents = Flag(required=False)
    vouched = Flag(required=False)
    expiry_is_persons = Flag(required=False)
    confirmed_at = Moment(required=False)
    retired_at = Moment(required=False)

    def clean(self) -> None:
        row = self.cleaned_data
        if "text" in row and not clean(row["text"]):
            self.add_error("text", "Invisible.")
        if row.get("scope") in ("", PERSONAL) and row.get("user") == "":
            self.add_error("user", "Personal memory is someone's.")
        if "steps" in row:
            has_steps = any(row["steps"])
            is_procedure = row.get("type") == FactType.PROCEDURE or row.get("pitfalls")
            if (is_procedure and not has_steps) or (has_steps and row.get("type") not in _STEPPED):
                self.add_error("steps", "Procedures have steps, and facts have none.")


_STEPPED = ("", FactType.PROCEDURE)


class Entry:
    """A row, read. Nothing but `faults` means anything unless that is empty."""

    def __init__(self, fields: dict[str, Any]) -> None:
        form = EntryForm(fields)
        self.faults = list(form.errors)
        self._row = form.cleaned_data

    @property
    def user(self) -> str:
        return self._row["user"]

    @property
    def agent(self) -> str:
        return self._row["agent"]

    @property
    def scope(self) -> str:
        return self._row["scope"] or PERSONAL

    @property
    def is_in_use(self) -> bool:
        expires_at = self._row["expires_at"]
        return not self._row["retired_at"] and (not expires_at or expires_at > timezone.now())

    @property
    def draft(self) -> Draft:
        row = self._row
        kind = FactType.PROCEDURE if any(row["steps"]) else row["type"]
        # The tool that verified it is not at hand, so the file's word is all there is.
        origin = Origin.STATED if row["origin"] in ("", Origin.VERIFIED) else row["origin"]
        return Draft(
            row["text"],
            origin=Origin(origin),
            source=Source(quote=row["quote"]),
            type=FactType(kind) if kind else None,
            scope=self.scope,
            topic=row["topic"] or None,
            always=row["always"],
            standing_order=row["standing_order"],
            expires_at=row["expires_at"],
            steps=tuple(row["steps"]),
            pitfalls=tuple(row["pitfalls"]),
            said_at=_not_after_now(row["said_at"]),
        )

    @property
    def keeping(self) -> Keeping:
        flags = frozenset(name for name in Keeping.FLAGS if self._row[name])
        return Keeping(flags, _not_after_now(self._row["confirmed_at"]))


def _not_after_now(moment: datetime | None) -> datetime | None:
    # A fact said in the future would outrank every later value of its topic.
    return moment and min(moment, timezone.now())
