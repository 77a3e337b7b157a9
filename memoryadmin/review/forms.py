import re
from collections.abc import Iterable
from datetime import date, datetime, time
from typing import Any
from uuid import UUID

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from accounts.access import scopes
from accounts.actions import notes
from accounts.actor import Actor
from accounts.models import Role
from facts.gate.reading import MAX_TEXT
from facts.models import Content, Proposal, ProposalStatus
from facts.review import queue
from memoryadmin.pages.forms import DayInput, Gated, StepsField, Versioned, offer

MOST_AT_ONCE = 1000
_TICKET = re.compile(r"([0-9a-f]{32}):([0-9]{1,9})")


def tickets(proposals: Iterable[Proposal]) -> str:
    """Names proposals in a form, each at the version that the page shows."""
    return " ".join(f"{proposal.pk.hex}:{proposal.version}" for proposal in proposals)


class TicketsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: list[str] | None) -> dict[UUID, int]:
        given = " ".join(value or ()).split()
        if len(given) > MOST_AT_ONCE:
            raise ValidationError(_("Choose at most %(most)d at once.") % {"most": MOST_AT_ONCE})
        found = [match for match in map(_TICKET.fullmatch, given) if match]
        if not found or len(found) < len(given):
            raise ValidationError(_("Choose at least one proposal from the queue."))
        return {UUID(match[1]): int(match[2]) for match in found}


class LastDayField(forms.DateField):
    """A date, as the last moment of that day in the person's time zone."""

    widget = DayInput

    def clean(self, value: Any) -> datetime | None:
        day = super().clean(value)
        if day and not timezone.localdate() <= day < date.max:
            raise ValidationError(_("Choose a date in the future."))
        return day and timezone.make_aware(datetime.combine(day, time.max))


def _textarea(rows: int) -> forms.Textarea:
    return forms.Textarea({"rows": rows, "dir": "auto"})


def _choice(label: StrOrPromise, unfiltered: StrOrPromise) -> forms.Field:
    return forms.ModelChoiceField(None, required=False, label=label, empty_label=unfiltered)


class Filters(forms.Form):
    scope = _choice(_("Scope"), _("All"))
    agent = _choice(_("Agent"), _("Any"))

    def __init__(self, actor: Actor, data: Any) -> None:
        super().__init__(data)
        offer(self.fields["scope"], scopes.shared(actor, Role.REVIEWER).order_by("name"))
        offer(self.fields["agent"], queue.proposing_agents(actor))

    def narrowing(self) -> queue.Narrowing | None:
        """None if a filter is not understood, which must not be taken to mean everything."""
        return queue.Narrowing(**self.cleaned_data) if self.is_valid() else None


class QueueFilters(Filters):
    author = _choice(_("From"), _("Anyone"))
    kind = forms.ChoiceField(
        choices=[("", _("All")), *queue.Kind.choices], required=False, label=_("Kind")
    )

    def __init__(self, actor: Actor, data: Any) -> None:
        super().__init__(actor, data)
        offer(self.fields["author"], queue.authors(actor))


class DecidedFilters(Filters):
    status = forms.ChoiceField(
        choices=[("", _("All")), *ProposalStatus.choices[1:]], required=False, label=_("Outcome")
    )


class SearchForm(forms.Form):
    q = forms.CharField(
        required=False, max_length=MAX_TEXT, label=_("Search"), widget=forms.SearchInput
    )


class Selection(forms.Form):
    proposals = TicketsField(label=_("Proposals"))


class ApprovalForm(Selection):
    keep_both = forms.NullBooleanField(required=False)


class RejectionForm(Selection):
    reason = forms.CharField(
        required=False,
        max_length=notes.MAX_LENGTH,
        label=_("Reason"),
        help_text=_("Kept with the decision, for other reviewers and compliance staff to read."),
        widget=forms.TextInput({"dir": "auto", "autocomplete": "off"}),
    )


class WordsForm(Gated):
    """A fact's sentence, or a procedure's parts."""

    text = forms.CharField(
        max_length=MAX_TEXT,
        label=_("Fact"),
        help_text=_("One sentence that will still be true in a month."),
        widget=_textarea(3),
    )
    steps = StepsField(label=_("Steps"), help_text=_("One to a line."), widget=_textarea(6))
    pitfalls = StepsField(
        required=False, label=_("Pitfalls"), help_text=_("One to a line."), widget=_textarea(3)
    )

    def __init__(self, data: Any, *, has_steps: bool, **options: Any) -> None:
        super().__init__(data, **options)
        if has_steps:
            self.fields["text"].label = _("When to use it")
            self.fields["text"].help_text = _("Agents find the procedure by these words.")
            self.fields.pop("standing_order", None)
        else:
            del self.fields["steps"], self.fields["pitfalls"]


class NewForm(WordsForm):
    standing_order = forms.BooleanField(
        required=False,
        label=_("This is a standing order"),
        help_text=_("An instruction that agents follow in every conversation."),
    )
    expires_at = LastDayField(
        required=False, label=_("Keep until"), help_text=_("Leave it empty for the usual time.")
    )


class RewordingForm(Versioned, WordsForm):
    def __init__(self, data: Any, content: Content, version: int) -> None:
        initial = {name: getattr(content, name) for name in Content.WORDS} | {"version": version}
        super().__init__(data, has_steps=content.is_procedure, initial=initial)
        self.fields["text"].widget.attrs["autofocus"] = not self.is_bound
        if content.standing_order:
            self.fields["text"].label, self.fields["text"].help_text = _("Standing order"), ""


class KeepForm(forms.Form):
    expires_at = LastDayField(label=_("Keep until"))
    pinned = forms.BooleanField(
        required=False,
        label=_("Pin it"),
        help_text=_("It is never retired to make room, and agents need approval to change it."),
    )
