"""Reading a row's values. The messages are never shown, as they may quote it: only names are."""

from datetime import datetime
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone

from accounts.nesting import is_too_deep
from imports import dates
from sentences.normalise import UnreadableText, clean

Fields = dict[str, Any]

MAX_LINES = 20
MAX_LINE = 300

FLAGS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "0"), False
)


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


class Name(Text):
    """An id that a caller chose, which is compared exactly."""

    def __init__(self, *, max_length: int = 200, required: bool = False) -> None:
        super().__init__(max_length=max_length, required=required, strip=False)


class Count(forms.IntegerField):
    def __init__(self, *, required: bool = False) -> None:
        super().__init__(min_value=0, max_value=2**31 - 1, required=required)


class Choice(forms.ChoiceField):
    def to_python(self, value: Any) -> str:
        return str(value or "").strip().lower()


class Flag(forms.Field):
    def to_python(self, value: Any) -> bool | None:
        word = str(value).strip().lower()
        if value is not None and word not in FLAGS:
            raise ValidationError("Neither true nor false.")
        return FLAGS.get(word)


class Moment(forms.Field):
    """A time with no offset is UTC, whoever imports it."""

    def to_python(self, value: Any) -> datetime | None:
        try:
            return None if value is None else dates.read(value)
        except ValueError:
            raise ValidationError("Not a clear date.") from None


class PastMoment(Moment):
    """A time in the future would outrank later values, and outlast retention. It becomes now."""

    def to_python(self, value: Any) -> datetime | None:
        moment = super().to_python(value)
        return moment and min(moment, timezone.now())


class Lines(forms.Field):
    """A list, or a cell with a line for each item."""

    def __init__(self, most: int = MAX_LINES) -> None:
        super().__init__(required=False)
        self.most = most

    def to_python(self, value: Any) -> list[str]:
        items = value.splitlines() if isinstance(value, str) else value or []
        if not isinstance(items, list) or len(items) > self.most:
            raise ValidationError("Not a short list.")
        return [Text(max_length=MAX_LINE, required=False).clean(item) for item in items]


class Each(forms.Field):
    """A list of objects, each read by a form."""

    def __init__(self, form: type[forms.Form]) -> None:
        super().__init__(required=False)
        self.form = form

    def to_python(self, value: Any) -> list[Fields]:
        if not isinstance(items := value or [], list):
            raise ValidationError("Not a list.")
        read = [self.form(item) for item in items if isinstance(item, dict)]
        if len(read) < len(items) or not all(form.is_valid() for form in read):
            raise ValidationError("One cannot be read.")
        return [form.cleaned_data for form in read]


class Object(forms.Field):
    def to_python(self, value: Any) -> Fields:
        if not isinstance(found := value or {}, dict) or is_too_deep(found):
            raise ValidationError("Not a shallow object.")
        return found
