"""What the forms of several doors share."""

from datetime import date, datetime, time, timedelta
from typing import Any, cast

from django import forms
from django.db.models import QuerySet
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class DayInput(forms.DateInput):
    input_type = "date"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%d")


class DayField(forms.DateField):
    """A coming day, as its first or its last moment where the person is."""

    widget = DayInput

    def __init__(self, *, inclusive: bool, **options: Any) -> None:
        super().__init__(**options)
        self.inclusive = inclusive

    def allow(self, days: int) -> None:
        """Offer the days that lie within this many from now."""
        today, shift = timezone.localdate(), 1 if self.inclusive else 0
        self.first, self.last = today + timedelta(1 - shift), today + timedelta(days - shift)
        self.widget.attrs |= {"min": self.first.isoformat(), "max": self.last.isoformat()}

    def clean(self, value: Any) -> datetime | None:
        day: date | None = super().clean(value)
        if day is None:
            return None
        if not self.first <= day <= self.last:
            style = _("j M Y")
            days = {"first": date_format(self.first, style), "last": date_format(self.last, style)}
            raise forms.ValidationError(_("Choose a day from %(first)s to %(last)s.") % days)
        return timezone.make_aware(datetime.combine(day, time.max if self.inclusive else time.min))


def offer(field: forms.Field, rows: QuerySet[Any]) -> None:
    """Give a model choice field the rows that this actor may choose among."""
    cast("forms.ModelChoiceField[Any]", field).queryset = rows


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data. A POST binds the form even if it is empty, as one of checkboxes may be."""
    return request.POST if request.method == "POST" else None
