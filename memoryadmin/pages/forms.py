"""What the forms of several doors share."""

from typing import Any, cast

from django import forms
from django.db.models import QuerySet
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.errors import Invalid
from facts.drafts import Outcome, Result
from facts.gate.reading import MAX_TEXT

MOST_STEPS = 20


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class StepsField(forms.CharField):
    """A procedure's steps or pitfalls, typed one to a line."""

    widget = forms.Textarea({"rows": 5, "dir": "auto"})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> tuple[str, ...]:
        lines = tuple(filter(None, map(str.strip, super().clean(value).splitlines())))
        if len(lines) > MOST_STEPS or any(len(line) > MAX_TEXT for line in lines):
            message = _("Use at most %(lines)d lines of %(length)d characters each.")
            raise forms.ValidationError(message % {"lines": MOST_STEPS, "length": MAX_TEXT})
        return lines


class DayInput(forms.DateInput):
    input_type = "date"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%d")


class Versioned(forms.Form):
    """An answer to the version of a fact or proposal that its page showed."""

    version = forms.IntegerField(
        label=_("Version"), min_value=0, max_value=2**31 - 1, widget=forms.HiddenInput
    )

    def catch_up(self, version: int) -> None:
        """Keep what was typed, as an answer to the version that the page now shows."""
        self.data = dict(self.data.items()) | {"version": version}


class Gated(forms.Form):
    """A form whose words go to the gate."""

    def accepts(self, outcome: Outcome) -> bool:
        """Whether the gate let it through. If not, its reasons become the form's errors."""
        if outcome.result != Result.REFUSED:
            return True
        for field, why in dict.fromkeys((r.field, r.for_person) for r in outcome.reasons):
            self.add_error(field if field in self.fields else None, why)
        return False


def offer(field: forms.Field, rows: QuerySet[Any]) -> None:
    """Give a model choice field the rows that this actor may choose among."""
    cast("forms.ModelChoiceField[Any]", field).queryset = rows


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data. A POST binds the form even if it is empty, as one of checkboxes may be."""
    return request.POST if request.method == "POST" else None


def version_shown(request: HttpRequest) -> int | None:
    """From forms/version.html, for an answer that vouches for a fact's words."""
    if "version" not in request.POST:
        return None
    if not (form := Versioned(request.POST)).is_valid():
        raise Invalid("version", gettext("That form is damaged. Load the page again."))
    return form.cleaned_data["version"]
