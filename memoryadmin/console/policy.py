from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import messages
from django.core.signing import BadSignature, Signer
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from accounts.actions.tenants import set_policy
from accounts.actor import Actor
from accounts.errors import Invalid
from accounts.policy import CEILINGS, Policy
from audit.vocabulary import Via
from memoryadmin.console.fields import LinesField, ToolsField
from memoryadmin.console.rendering import show
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.forms import posted
from sentences.concerns import Concern

CATEGORIES = {
    Concern.HEALTH: _("Health"),
    Concern.RELIGION: _("Religion"),
    Concern.ETHNICITY: _("Ethnicity"),
    Concern.SEXUALITY: _("Sexuality"),
    Concern.IMMIGRATION: _("Immigration status"),
    Concern.POLITICS: _("Political views"),
    Concern.UNION: _("Union membership"),
    Concern.CRIMINAL_RECORD: _("Criminal record"),
}
# Each group's heading and explanation, and the labels of its numbers.
NUMBERS = (
    (
        _("How long facts last"),
        _("In days, when the writer names no expiry. Only the longest allowed affects kept facts."),
        {
            "profile_days": _("Profile facts"),
            "shared_project_days": _("Shared project facts"),
            "personal_project_days": _("Personal project facts"),
            "episodic_days": _("Lessons"),
            "procedure_days": _("Procedures"),
            "max_days": _("Longest allowed"),
        },
    ),
    (
        _("How much is kept"),
        _("In a full scope, a new fact retires the least valuable one that no person vouched for."),
        {
            "personal_cap": _("Facts per person and agent"),
            "shared_cap": _("Facts per shared scope"),
            "procedure_cap": _("Procedures per scope"),
            "proposal_cap": _("Waiting proposals per author"),
        },
    ),
    (
        _("How long records last"),
        _("In days. Shortening one erases the older records within hours, for good."),
        {
            "conversation_days": _("Conversations"),
            "trace_days": _("Run traces"),
            "recall_days": _("Recall records"),
        },
    ),
    (
        _("Long conversations"),
        _("In turns."),
        {
            "summary_every": _("Summarise every"),
            "verbatim_turns": _("Latest turns given in full"),
        },
    ),
)


class PolicyForm(forms.Form):
    allowed_categories = forms.MultipleChoiceField(
        label=_("Sensitive subjects that may be kept"),
        help_text=_("Allowing one goes on the record. Secrets are never kept."),
        choices=CATEGORIES,
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    blocked_terms = LinesField(
        label=_("Blocked terms"),
        help_text=_("A fact that holds one is refused. One term on each line."),
        most=500,
        longest=100,
        rows=3,
        required=False,
    )
    tools = ToolsField(label=_("Tools allowed to every agent"))
    require_checked_evidence = forms.BooleanField(
        label=_("Keep only checked facts"),
        help_text=_("An agent must post the person's turn and cite it, or use an allowed tool."),
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for _heading, _explanation, labels in NUMBERS:
            for name, label in labels.items():
                self.fields[name] = forms.IntegerField(
                    label=label,
                    help_text=_("Default: %(number)d") % {"number": getattr(Policy, name)},
                    min_value=1,
                    max_value=CEILINGS[name],
                )

    def number_groups(self) -> Iterator[tuple[object, object, list[forms.BoundField]]]:
        for heading, explanation, labels in NUMBERS:
            yield heading, explanation, [self[name] for name in labels]


@door(Via.CONSOLE, "GET", "POST")
def policy(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    # Only what was changed since the page was shown is set, so a colleague's change is not undone.
    signer = Signer(salt="policy-as-shown")
    shown = request.POST.get("shown") or signer.sign_object(asdict(actor.tenant.policy))
    try:
        form = PolicyForm(posted(request), initial=signer.unsign_object(shown))
    except BadSignature:
        raise Invalid("shown", _("That form is damaged. Load the page again.")) from None
    if form.is_valid():
        with errors_on(form):
            set_policy(actor, **{name: form.cleaned_data[name] for name in form.changed_data})
            messages.success(request, _("Policy saved."))
            return redirect("console:policy")
    is_rescanning = bool(actor.tenant.rescan_due_at)
    return show(request, "policy", form=form, shown=shown, is_rescanning=is_rescanning)
