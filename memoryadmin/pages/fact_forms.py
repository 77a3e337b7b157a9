"""The forms in which a person writes or changes a fact, in the portal and in review."""

from typing import Any, cast

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.policy import Policy
from facts.drafts import Outcome, Result
from facts.gate.reading import MAX_TEXT
from facts.models import Content, Fact, Proposal
from memoryadmin.pages.forms import DayField
from memoryadmin.pages.paging import PAGE_SIZE
from memoryadmin.pages.shown import TicketsField, VersionedForm

MOST_STEPS = 20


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


class WordingForm(forms.Form):
    """A fact's sentence, or a procedure's occasion, steps and pitfalls."""

    text = forms.CharField(
        label=_("What should be remembered?"),
        help_text=_("One fact in one sentence, such as “Prefers replies in Spanish.”"),
        max_length=MAX_TEXT,
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
    )
    steps = StepsField(label=_("Steps"), help_text=_("One on each line, in order."))
    pitfalls = StepsField(
        label=_("What to watch out for"), help_text=_("One on each line."), required=False
    )

    def __init__(self, *args: Any, is_procedure: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        self.is_procedure = is_procedure
        if is_procedure:
            self.fields["text"].label = _("When should it be used?")
            self.fields["text"].help_text = _("Such as “Planning a work trip”.")
            self.fields.pop("standing_order", None)
        else:
            del self.fields["steps"], self.fields["pitfalls"]

    @property
    def words(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in Content.WORDS if name in self.fields}

    def accepts(self, outcome: Outcome) -> bool:
        """Whether the gate let it through. If not, its reasons become the form's errors."""
        if outcome.result != Result.REFUSED:
            return True
        for field, why in dict.fromkeys((r.field, r.for_person) for r in outcome.reasons):
            self.add_error(field if field in self.fields else None, why)
        return False


class NewFactForm(WordingForm):
    standing_order = forms.BooleanField(
        label=_("Make it a standing order"),
        help_text=_("An instruction to follow in every conversation, such as “Answer briefly.”"),
        required=False,
    )


class RewordingForm(VersionedForm, WordingForm):
    def __init__(self, data: Any, content: Fact | Proposal) -> None:
        initial = {name: getattr(content, name) for name in (*Content.WORDS, "version")}
        super().__init__(data, initial=initial, is_procedure=content.is_procedure)
        self.fields["text"].widget.attrs["autofocus"] = not self.is_bound


class ProposalRewordingForm(RewordingForm):
    """`contradicted` holds the facts that the page has shown the new wording to contradict."""

    contradicted = TicketsField(most=PAGE_SIZE, required=False)


class SelectionForm(forms.Form):
    fact = TicketsField(
        most=PAGE_SIZE, error_messages={"required": _("Select at least one fact first.")}
    )


class StillTrueForm(forms.Form):
    rivals = TicketsField(most=PAGE_SIZE, required=False)
    keep_both = forms.BooleanField(required=False)


class ExpiryForm(forms.Form):
    """How long a fact is used, and whether it is pinned."""

    expires_at = DayField(
        label=_("Use it until"), help_text=_("It is used to the end of that day."), inclusive=True
    )
    pinned = forms.BooleanField(
        label=_("Pin it"),
        help_text=_("It is never dropped to make room, or changed without approval."),
        required=False,
    )

    def __init__(self, data: Any, fact: Fact, policy: Policy) -> None:
        day = timezone.localdate(fact.expires_at)
        super().__init__(data, initial={"expires_at": day, "pinned": fact.pinned})
        field = cast(DayField, self.fields["expires_at"])
        field.allow(policy.max_days)
        field.last = max(field.last, day)  # So that the date can be left as it is.
