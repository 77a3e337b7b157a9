"""Optimistic locking for forms: each carries what its page showed, and acts on nothing newer.

- The fact or proposal in a form's address: `forms/version.html`, read by `version`.
- Rows that a form names: the `ticket` filter, read by `TicketsField`.
- The values of settings: `SettingsForm`, or the `shown_values` tag, read by `values`.

Every form carries its person by `forms/token.html`, and its tenant in its address.
"""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

from django import forms
from django.core import signing
from django.http import HttpRequest
from django.utils.functional import cached_property
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.errors import Invalid
from facts.models import Fact, Proposal

Seen = dict[UUID, int | None]  # Each row's id, and its version if the page showed one.

_TICKET = re.compile(r"([0-9a-f]{32})(?::([0-9]{1,9}))?")
_SALT = "pages.shown"


def tickets(rows: Iterable[Fact | Proposal]) -> str:
    """Names rows in a form, each at the version that the page shows."""
    return " ".join(f"{row.pk}:{row.version}" for row in rows)


class TicketsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def __init__(self, *, most: int, **options: Any) -> None:
        super().__init__(**options)
        self.most = most

    def to_python(self, value: list[str] | None) -> Seen:
        given = " ".join(value or ()).replace("-", "").split()
        if len(given) > self.most:
            raise forms.ValidationError(_("Select at most %(most)d at once.") % {"most": self.most})
        found = [match for match in map(_TICKET.fullmatch, given) if match]
        if len(found) < len(given):
            raise forms.ValidationError(_damaged())
        return {UUID(match[1]): int(match[2]) if match[2] else None for match in found}


class VersionedForm(forms.Form):
    """An answer to the version of a fact or proposal that its page showed."""

    version = forms.IntegerField(
        label=gettext_lazy("Version"), min_value=0, max_value=2**31 - 1, widget=forms.HiddenInput
    )

    def catch_up(self, version: int, **hidden: object) -> None:
        """Keep what was typed, as an answer to the version that the page now shows."""
        self.data = dict(self.data.items()) | {"version": version, **hidden}


def version(request: HttpRequest) -> int | None:
    """From a form, or else from an Undo button's address."""
    data = request.POST if "version" in request.POST else request.GET
    if "version" not in data:
        return None
    if not (form := VersionedForm(data)).is_valid():
        raise Invalid("version", _damaged())
    return form.cleaned_data["version"]


def sign(shown: Mapping[str, object]) -> str:
    return signing.Signer(salt=_SALT).sign_object(shown)


def values(data: Mapping[str, Any]) -> dict[str, Any]:
    """The values that `sign` put in a form's field `shown`."""
    try:
        return signing.Signer(salt=_SALT).unsign_object(data["shown"]) if "shown" in data else {}
    except signing.BadSignature:
        raise Invalid("shown", _damaged()) from None


class SettingsForm(forms.Form):
    """Saves what its user changed, and keeps what a colleague changed meanwhile.

    `initial` must hold today's values. Where both changed one field, lists are merged; any other
    field gets an error that gives its value now, and a second save then replaces that.
    """

    shown = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["shown"].initial = lambda: sign(self._current())

    def full_clean(self) -> None:
        if not self.is_bound:
            return super().full_clean()
        shown, current = values(self.data), self._current()
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data["shown"] = self["shown"].initial
        overtaken = [name for name, now in current.items() if shown.get(name, now) != now]
        clashes = [name for name in overtaken if not self._merge(name, shown[name], current[name])]
        super().full_clean()
        del self.cleaned_data["shown"]
        for name in clashes:
            message = _("Someone changed this to “%(now)s” meanwhile. Save again to replace that.")
            self.add_error(name, message % {"now": self._in_words(name, current[name])})
        return None

    @cached_property
    def changed_data(self) -> list[str]:
        return [name for name in super().changed_data if name != "shown"]

    def _current(self) -> dict[str, Any]:
        initial = {name: self[name].initial for name in self.fields if name != "shown"}
        return json.loads(json.dumps(initial))

    def _merge(self, name: str, was: Any, now: Any) -> bool:
        """Fold a colleague's change into what was typed. False if the two clash."""
        field, typed = self.fields[name], self[name].data
        if not field.has_changed(now, typed):
            return True
        was_entered, merged = field.prepare_value(was), field.prepare_value(now)
        if isinstance(field, forms.MultipleChoiceField):
            merged = _merged(was_entered, typed, merged)
        elif field.has_changed(was, typed):
            if not isinstance(now, list | dict):
                return False
            lines = [(text or "").splitlines() for text in (was_entered, typed, merged)]
            if set(lines[0]) - set(lines[1]) - set(lines[2]):  # Both edited the same line.
                return False
            merged = "\n".join(_merged(*lines))
        self.data.setlist(name, merged if isinstance(merged, list) else [merged])  # type: ignore[attr-defined]
        return True

    def _in_words(self, name: str, value: Any) -> str:
        return "; ".join(str(self.fields[name].prepare_value(value)).splitlines())


def _merged(was: list[str], typed: list[str], now: list[str]) -> list[str]:
    kept = [item for item in now if item in typed or item not in was]
    return [*kept, *(item for item in typed if item not in was and item not in kept)]


def _damaged() -> str:
    return _("That form is damaged. Load the page again.")
