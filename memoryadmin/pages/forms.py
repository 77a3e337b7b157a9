"""What the forms of several doors share."""

from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext as _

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


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data. A POST binds the form even if it is empty, as one of checkboxes may be."""
    return request.POST if request.method == "POST" else None
