import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any
from uuid import uuid4

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from accounts.actions.tenants import set_policy
from accounts.actor import Actor
from accounts.errors import Stale
from accounts.policy import CEILINGS, Policy
from audit.vocabulary import Via
from facts.upkeep import policy_changes, rescan
from memoryadmin.console.fields import LinesField, ToolsField
from memoryadmin.console.rendering import show
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.forms import posted
from memoryadmin.pages.shown import SettingsForm
from sentences.concerns import Concern

LAST_CHANGE = "last_policy_change"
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
        _(
            "In a full scope, a new fact retires the least valuable that no person vouched for. "
            "A lower number retires nothing until a scope's next new fact."
        ),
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


class PolicyForm(SettingsForm):
    allowed_categories = forms.MultipleChoiceField(
        label=_("Sensitive subjects that may be kept"),
        help_text=_("Allowing one goes on the record. Secrets are never kept."),
        choices=CATEGORIES,
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    consent_categories = forms.MultipleChoiceField(
        label=_("Sensitive subjects that may be kept with the person's consent"),
        help_text=_(
            "Each such fact waits until its person agrees. If they withdraw, it is erased."
        ),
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
        help_text=_(
            "An agent must post the person's turn and cite it, or use an allowed tool. "
            "Facts that are already stored stay."
        ),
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
    old = actor.tenant.policy
    form, impact, ticket = PolicyForm(posted(request), initial=asdict(old)), None, ""
    if form.is_valid():
        changes = {name: form.cleaned_data[name] for name in form.changed_data}
        # The second button answers the count for these changes, and no others.
        ticket = actor.tenant.keyed_hash("policy", json.dumps(changes, sort_keys=True))
        if request.POST.get("counted") != ticket:
            impact = policy_changes.preview(actor, replace(old, **changes))
        if not impact:
            with errors_on(form):
                _save(request, actor, old, changes)
                return redirect("console:policy")
    return show(
        request,
        "policy",
        form=form,
        impact=impact,
        ticket=ticket,
        is_rescanning=rescan.is_under_way(actor.tenant),
        retired=policy_changes.retired_by_policy(actor).count(),
    )


@door(Via.CONSOLE, "POST")
def undo(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    last, now = (
        request.session.get(LAST_CHANGE),
        json.loads(json.dumps(asdict(actor.tenant.policy))),
    )
    if not last or last["id"] != request.GET.get("change") or last["tenant"] != actor.tenant.slug:
        raise Stale(_("Only your last change can be undone. Set the policy as you want it."))
    if any(now[name] != value for name, value in last["new"].items()):
        raise Stale(_("The policy has changed again since, so nothing was undone."))
    set_policy(actor, **last["old"])
    messages.success(request, _("The policy is as it was."))
    _bring_back(request, actor, datetime.fromisoformat(last["at"]))
    return redirect("console:policy")


@door(Via.CONSOLE, "POST")
def bring_back(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    _bring_back(request, actor, None)
    return redirect("console:policy")


def _save(request: HttpRequest, actor: Actor, old: Policy, changes: dict[str, Any]) -> None:
    if not changes:
        messages.info(request, _("Nothing needed changing."))
        return
    last = {
        "id": uuid4().hex,
        "tenant": actor.tenant.slug,
        "at": timezone.now().isoformat(),
        "old": {name: getattr(old, name) for name in changes},
        "new": changes,
    }
    set_policy(actor, **changes)
    request.session[LAST_CHANGE] = last  # Too long for the message's cookie.
    address = reverse("console:policy-undo", query={"change": last["id"]})
    messages.success(request, _("Policy saved."), extra_tags=f"undo:{address}")


def _bring_back(request: HttpRequest, actor: Actor, since: datetime | None) -> None:
    result = policy_changes.bring_back(actor, since)
    if result.restored:
        done = ngettext("%d fact is in use again.", "%d facts are in use again.", result.restored)
        messages.success(request, done % result.restored)
    if result.left:
        left = ngettext(
            "%(left)d stays retired: the policy does not allow it, its place is taken, "
            "or it was past the %(most)d that are checked at a time.",
            "%(left)d stay retired: the policy does not allow them, their places are taken, "
            "or they were past the %(most)d that are checked at a time.",
            result.left,
        )
        messages.warning(request, left % {"left": result.left, "most": policy_changes.MOST_READ})
