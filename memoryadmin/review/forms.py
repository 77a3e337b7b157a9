from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from accounts.access import scopes
from accounts.actions import notes
from accounts.actor import Actor
from accounts.models import Role
from facts.gate.reading import MAX_TEXT
from facts.models import ProposalStatus
from facts.review import queue
from memoryadmin.pages.fact_forms import NewFactForm
from memoryadmin.pages.forms import DayField, offer
from memoryadmin.pages.shown import TicketsField

MOST_AT_ONCE = 1000


def _choice(label: StrOrPromise, unfiltered: StrOrPromise) -> forms.Field:
    return forms.ModelChoiceField(None, required=False, label=label, empty_label=unfiltered)


class FilterForm(forms.Form):
    scope = _choice(_("Scope"), _("All"))
    agent = _choice(_("Agent"), _("Any"))

    def __init__(self, actor: Actor, data: Any) -> None:
        super().__init__(data)
        offer(self.fields["scope"], scopes.shared(actor, Role.REVIEWER).order_by("name"))
        offer(self.fields["agent"], queue.proposing_agents(actor))

    def chosen(self) -> queue.Filters | None:
        """None if a filter is not understood, which must not be taken to mean everything."""
        return queue.Filters(**self.cleaned_data) if self.is_valid() else None


class QueueFilterForm(FilterForm):
    author = _choice(_("From"), _("Anyone"))
    kind = forms.ChoiceField(
        choices=[("", _("All")), *queue.Kind.choices], required=False, label=_("Kind")
    )

    def __init__(self, actor: Actor, data: Any) -> None:
        super().__init__(actor, data)
        offer(self.fields["author"], queue.authors(actor))


class DecidedFilterForm(FilterForm):
    status = forms.ChoiceField(
        choices=[("", _("All")), *ProposalStatus.choices[1:]], required=False, label=_("Outcome")
    )


class SearchForm(forms.Form):
    q = forms.CharField(
        required=False, max_length=MAX_TEXT, label=_("Search"), widget=forms.SearchInput
    )


class SelectionForm(forms.Form):
    proposals = TicketsField(
        label=_("Proposals"),
        most=MOST_AT_ONCE,
        error_messages={"required": _("Choose at least one proposal from the queue.")},
    )


class ApprovalForm(SelectionForm):
    keep_both = forms.NullBooleanField(required=False)


class RejectionForm(SelectionForm):
    reason = forms.CharField(
        required=False,
        max_length=notes.MAX_LENGTH,
        label=_("Reason"),
        help_text=_("Kept with the decision, for other reviewers and compliance staff to read."),
        widget=forms.TextInput({"dir": "auto", "autocomplete": "off"}),
    )


class AddFactForm(NewFactForm):
    expires_at = DayField(
        label=_("Use it until"),
        help_text=_("Leave it empty for the usual time."),
        required=False,
        inclusive=True,
    )

    def __init__(self, actor: Actor, data: Any, *, is_procedure: bool) -> None:
        super().__init__(data, is_procedure=is_procedure)
        cast(DayField, self.fields["expires_at"]).allow(actor.tenant.policy.max_days)
