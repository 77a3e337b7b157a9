from typing import Any
from uuid import UUID

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.access import members, scopes
from accounts.actions.notes import MAX_LENGTH
from accounts.actor import Actor
from accounts.errors import Invalid, NotFound
from accounts.models import Agent, Scope
from audit.vocabulary import Action
from memoryadmin.pages.doors import SHOWN_TO
from memoryadmin.pages.forms import DayInput, offer
from memoryadmin.pages.shown import VersionedForm
from oversight.access import subjects
from oversight.access.history import Filters
from oversight.models import ExportFormat, RequestKind, RequestOutcome

# The families of actions, under the headings that they are listed beneath.
ACTION_GROUPS = {
    _("Memory"): ("fact", "proposal", "conversation", "run", "memory", "import", "retention"),
    _("People"): ("person", "pause", "login", "invitation"),
    _("Compliance"): ("staff", "request", "hold", "export"),
}
WHOLE_FAMILIES = {
    "fact": _("Any change to a fact"),
    "proposal": _("Any step of a proposal"),
    "request": _("Any step of a request"),
    "credential": _("Any change to a credential"),
}


def action_choices() -> list[Any]:
    headings = {family: name for name, families in ACTION_GROUPS.items() for family in families}
    groups: dict[Any, list[Any]] = {name: [] for name in ACTION_GROUPS}
    for code, label in (*WHOLE_FAMILIES.items(), *Action.choices):
        heading = headings.get(code.partition(".")[0], _("Access and settings"))
        groups.setdefault(heading, []).append((code, label))
    return [("", _("Any")), *groups.items()]


def person_id_field(**options: Any) -> forms.CharField:
    """The tenant's id for a person, which may be an email address. Its form is always posted."""
    widget = forms.TextInput({"autocomplete": "off", "spellcheck": "false"})
    return forms.CharField(**{"label": _("Person’s id"), **options}, max_length=255, widget=widget)


def reason_field(**options: Any) -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "off"})
    return forms.CharField(
        **{"label": _("Reason"), **options}, max_length=MAX_LENGTH, widget=widget
    )


class ActorForm(forms.Form):
    def __init__(self, actor: Actor, data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.actor = actor

    def clean_user(self) -> subjects.Subject | None:
        if not (external_id := self.cleaned_data["user"]):
            return None
        try:
            return subjects.subject_named(self.actor, external_id)
        except NotFound as error:
            raise ValidationError(str(error)) from None


class ReasonForm(forms.Form):
    reason = reason_field()

    @property
    def is_accepted(self) -> bool:
        return self.is_bound and not self.errors


class SearchForm(ActorForm):
    """Posted with the tenant's id for a person, and then kept in a URL with ours."""

    user = person_id_field(required=False)
    person = forms.UUIDField(label=_("Person"), required=False, widget=forms.HiddenInput)
    agent = forms.TypedChoiceField(label=_("Agent"), required=False, coerce=UUID, empty_value=None)
    scope = forms.TypedChoiceField(label=_("Scope"), required=False, coerce=UUID, empty_value=None)
    action = forms.ChoiceField(label=_("Action"), required=False, choices=action_choices)
    fact = forms.UUIDField(label=_("Fact’s id"), required=False)
    since = forms.DateField(label=_("From"), required=False, widget=DayInput)
    until = forms.DateField(label=_("To"), required=False, widget=DayInput)
    before = forms.IntegerField(label=_("Page"), required=False, min_value=1, max_value=2**62)

    IN_URL = ("person", "agent", "scope", "action", "fact", "since", "until")

    def __init__(self, actor: Actor, data: Any) -> None:
        super().__init__(actor, data)
        for name, rows in (("agent", members.agents(actor)), ("scope", scopes.administered(actor))):
            choices = [("", _("Any")), *rows.values_list("pk", "name")]
            self.fields[name].choices = choices  # type: ignore[attr-defined]

    def clean(self) -> None:
        found = self.cleaned_data
        if set(self.data) - {*self.fields, "csrfmiddlewaretoken", SHOWN_TO}:
            raise ValidationError(_("The address holds a filter that does not exist."))
        if found.get("user"):
            found["person"] = found["user"].id
        if self.errors:
            return
        chosen = Filters(**{name: found[name] for name in self.IN_URL[:5]})
        try:
            self.filters = chosen.between(found["since"], found["until"])
        except Invalid as error:
            self.add_error(error.field, str(error))

    @property
    def query(self) -> dict[str, str]:
        return {name: str(value) for name in self.IN_URL if (value := self.cleaned_data.get(name))}

    @property
    def summary(self) -> list[tuple[Any, Any]]:
        """The filters other than the person, in words."""
        labels = dict(Action.choices) | WHOLE_FAMILIES
        for name in ("agent", "scope"):
            labels |= dict(self.fields[name].choices)  # type: ignore[attr-defined]
        values = {name: self.cleaned_data[name] for name in self.query if name != "person"}
        return [(self[name].label, labels.get(value, value)) for name, value in values.items()]


class ErasureFilterForm(forms.Form):
    person = forms.UUIDField(required=False)
    held = forms.BooleanField(required=False)


class FindPersonForm(ActorForm):
    user = person_id_field()


class KnowledgeForm(ActorForm):
    agent = forms.ModelChoiceField[Agent](None, label=_("Agent"), empty_label=None)
    day = forms.DateField(label=_("Day"), widget=DayInput, initial=timezone.localdate)

    def __init__(self, actor: Actor, data: Any = None) -> None:
        super().__init__(actor, data)
        offer(self.fields["agent"], members.agents(actor))

    def clean_day(self) -> Filters:
        day = self.cleaned_data["day"]
        if day > timezone.localdate():
            raise ValidationError(_("Choose today or an earlier day."))
        try:
            return Filters().between(day, day)
        except Invalid as error:
            raise ValidationError(str(error)) from None


class NewExportForm(forms.Form):
    format = forms.ChoiceField(
        label=_("Format"),
        choices=[
            (ExportFormat.CSV, _("CSV, for a spreadsheet")),
            (ExportFormat.JSON_LINES, _("JSON Lines, for a program")),
        ],
        initial=ExportFormat.CSV,
        widget=forms.RadioSelect,
    )
    with_text = forms.BooleanField(
        label=_("Include the text of facts, and typed reasons"), required=False
    )
    reason = reason_field(
        label=_("Reason for including text"),
        required=False,
        help_text=_("Each person whose text is exported can read this in their portal."),
    )


class NewRequestForm(ActorForm):
    user = person_id_field(help_text=_("Exactly as your app knows them. Check who they are first."))
    kind = forms.ChoiceField(
        label=_("What did they ask for?"),
        choices=[
            (RequestKind.ACCESS, _("Access: a copy of what is kept")),
            (RequestKind.CORRECTION, _("Correction: to put something right")),
            (RequestKind.RESTRICTION, _("Restriction: to keep it, and not use it")),
            (RequestKind.ERASURE, _("Erasure: to remove it for good")),
        ],
        widget=forms.RadioSelect,
    )
    received_on = forms.DateField(
        label=_("Received on"),
        widget=DayInput,
        initial=timezone.localdate,
        help_text=_("It is due one month after this day."),
    )
    reason = reason_field(label=_("Note"), required=False, help_text=_("Such as a case number."))
    is_unknown = forms.BooleanField(
        label=_("Log it even if nobody has this id"),
        required=False,
        help_text=_("They are added as a person with no memory, so that you can answer them."),
    )

    def clean_user(self) -> Any:
        if not self["is_unknown"].data:
            super().clean_user()  # A mistyped id would be answered with “nothing is kept”.
        return self.cleaned_data["user"]


class CloseRequestForm(forms.Form):
    outcome = forms.ChoiceField(
        label=_("Outcome"),
        choices=RequestOutcome.choices,
        initial=RequestOutcome.COMPLETED,
        widget=forms.RadioSelect,
    )
    reason = reason_field(
        required=False,
        help_text=_("Needed to refuse it, or to complete it when nothing was done here."),
    )


class NewKeyForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), max_length=100, help_text=_("What it is for, such as “Nightly export”.")
    )


class BundleForm(forms.Form):
    shared = forms.Field(required=False, widget=forms.MultipleHiddenInput)

    def clean_shared(self) -> set[UUID | None]:
        return {forms.UUIDField().clean(value) for value in self.cleaned_data["shared"] or ()}


class CorrectionForm(VersionedForm):
    text = forms.CharField(
        label=_("What it should say"), widget=forms.Textarea({"rows": 3, "dir": "auto"})
    )


class NewHoldForm(ActorForm):
    user = person_id_field(required=False, help_text=_("Give a person, or choose a scope below."))
    scope = forms.ModelChoiceField[Scope](
        None, label=_("Scope"), required=False, empty_label=_("None")
    )
    reason = reason_field(help_text=_("Such as the matter’s name or number."))

    def __init__(self, actor: Actor, data: Any = None, **options: Any) -> None:
        super().__init__(actor, data, **options)
        offer(self.fields["scope"], scopes.administered(actor))

    def clean(self) -> None:
        if self.has_error("user") or self.has_error("scope"):
            return
        subject, scope = self.cleaned_data["user"], self.cleaned_data["scope"]
        if bool(subject) == bool(scope):
            self.add_error("user", _("Give either a person or a scope."))
        elif subject and not (subject.person or subjects.has_held_copy(self.actor, subject)):
            self.add_error("user", _("This person has been erased. It is too late for a hold."))
