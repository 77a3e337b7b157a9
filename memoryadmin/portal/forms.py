from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any, cast

from django import forms
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from accounts.access import members
from accounts.access.connections import connections
from accounts.actor import Actor
from accounts.models import Agent
from accounts.modes import Mode
from facts.access import own
from facts.drafts import Draft
from facts.erasure import erasures
from facts.gate.reading import MAX_TEXT
from facts.models import Erasure, Fact, FactType
from memoryadmin.pages.forms import DayInput, Gated, StepsField, Versioned, offer
from memoryadmin.pages.paging import PAGE_SIZE

LONGEST_PAUSE_DAYS = 3650


class AssistantField(forms.ModelChoiceField):
    def __init__(self, **options: Any) -> None:
        options.setdefault("label", _("Assistant"))
        super().__init__(Agent.across_tenants.none(), to_field_name="name", **options)


class WithAssistant(forms.Form):
    """A form whose `agent` field offers the actor's assistants."""

    needs_memory = False

    def __init__(self, actor: Actor, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        agents = members.agents(actor)
        if self.needs_memory:
            agents = agents.filter(memory=True, stopped_at=None)
        self.assistants = agents
        offer(self.fields["agent"], agents)


class DayField(forms.DateField):
    """A coming day, as the moment at which it begins where the person is."""

    widget = DayInput

    def allow(self, days: int) -> None:
        today = timezone.localdate()
        self.first, self.last = today + timedelta(days=1), today + timedelta(days=days)
        self.widget.attrs |= {"min": self.first.isoformat(), "max": self.last.isoformat()}

    def clean(self, value: Any) -> datetime | None:
        day: date | None = super().clean(value)
        if day is None:
            return None
        if not self.first <= day <= self.last:
            message = _("Choose a day from tomorrow to %(last)s.")
            raise forms.ValidationError(message % {"last": date_format(self.last, "j M Y")})
        return timezone.make_aware(datetime.combine(day, time.min))


class Search(forms.Form):
    q = forms.CharField(label=_("Search"), required=False, max_length=200, widget=forms.SearchInput)

    def narrow(self, found: QuerySet[Fact]) -> QuerySet[Fact]:
        if not self.is_valid():
            return found.none()
        return own.containing(found, self.cleaned_data["q"]).filter(self.condition())

    def condition(self) -> Q:
        """What the other fields ask for."""
        raise NotImplementedError


class MemoryFilters(WithAssistant, Search):
    KINDS = {
        "profile": Q(type=FactType.PROFILE, standing_order=False),
        "project": Q(type=FactType.PROJECT),
        "episodic": Q(type=FactType.EPISODIC),
        "procedure": Q(type=FactType.PROCEDURE),
        "standing_order": Q(standing_order=True),
        "pinned": Q(pinned=True),
    }

    agent = AssistantField(required=False, empty_label=_("All assistants"))
    kind = forms.ChoiceField(
        label=_("Kind"),
        required=False,
        choices={
            "": _("Everything"),
            "profile": _("About you"),
            "project": _("About your work"),
            "episodic": _("Lessons"),
            "procedure": _("Procedures"),
            "standing_order": _("Standing orders"),
            "pinned": _("Pinned"),
        },
    )

    def condition(self) -> Q:
        agent, kind = self.cleaned_data["agent"], self.KINDS.get(self.cleaned_data["kind"], Q())
        return kind & (Q(scope__agent=agent) | Q(all_agents=True)) if agent else kind


class SharedFilters(Search):
    by = forms.ChoiceField(
        label=_("Came from"), required=False, choices={"": _("Anyone"), "me": _("You")}
    )

    def __init__(self, actor: Actor, *args: Any) -> None:
        super().__init__(*args)
        self.person = actor.require_person()

    def condition(self) -> Q:
        return Q(author=self.person) if self.cleaned_data["by"] else Q()


class Selection(forms.Form):
    """Some of the person's own facts."""

    fact = forms.ModelMultipleChoiceField(
        Fact.across_tenants.none(),
        error_messages={
            "required": _("Select at least one fact first."),
            "invalid_choice": _("Something that you selected is no longer kept."),
            "invalid_pk_value": _("Something that you selected is no longer kept."),
        },
    )

    def __init__(self, actor: Actor, *args: Any) -> None:
        super().__init__(*args)
        offer(self.fields["fact"], own.kept(actor))

    def clean_fact(self) -> list[Fact]:
        chosen = list(self.cleaned_data["fact"])
        if len(chosen) > PAGE_SIZE:
            raise forms.ValidationError(_("Select at most %(most)d at once.") % {"most": PAGE_SIZE})
        return chosen


class Wording(Gated):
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
        else:
            del self.fields["steps"], self.fields["pitfalls"]

    @property
    def words(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in Fact.WORDS if name in self.fields}


class Rewording(Versioned, Wording):
    @classmethod
    def of(cls, content: Any, data: Any) -> "Rewording":
        initial = {name: getattr(content, name) for name in (*Fact.WORDS, "version")}
        return cls(data, initial=initial, is_procedure=content.is_procedure)


class Addition(WithAssistant, Wording):
    needs_memory = True

    agent = AssistantField(label=_("Which assistant is it for?"), empty_label=None)
    standing_order = forms.BooleanField(
        label=_("Make it a standing order"),
        help_text=_("An instruction to follow in every conversation, such as “Answer briefly.”"),
        required=False,
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.is_procedure:
            del self.fields["standing_order"]

    def draft(self) -> Draft:
        draft = Draft(agent=self.cleaned_data["agent"], **self.words)
        if self.is_procedure:
            return replace(draft, type=FactType.PROCEDURE)
        return replace(draft, standing_order=self.cleaned_data["standing_order"] or None)


class Expiry(forms.Form):
    expires_at = DayField(label=_("Use it until"))

    def __init__(self, actor: Actor, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        cast(DayField, self.fields["expires_at"]).allow(actor.tenant.policy.max_days)


class Pausing(WithAssistant):
    mode = forms.ChoiceField(
        label=_("What do you want to pause?"),
        widget=forms.RadioSelect,
        initial=Mode.READ_ONLY,
        choices={
            Mode.READ_ONLY: _("Learning: assistants use what they know, and learn nothing new"),
            Mode.PRIVATE: _("All memory: nothing is used or learned, and no conversation is kept"),
        },
    )
    agent = AssistantField(label=_("For"), required=False, empty_label=_("All assistants"))
    until = DayField(
        label=_("Until"), help_text=_("Leave it empty to pause until you resume."), required=False
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        cast(DayField, self.fields["until"]).allow(LONGEST_PAUSE_DAYS)


class WhoseMemory(WithAssistant):
    agent = AssistantField(label=_("Kept by"), required=False, empty_label=_("All assistants"))


class Connecting(WithAssistant):
    needs_memory = True

    name = forms.CharField(
        label=_("Name"),
        help_text=_("So that you know it later, such as “Editor on my laptop”."),
        max_length=100,
    )
    agent = AssistantField(label=_("Whose memory should it use?"), empty_label=None)

    def __init__(self, actor: Actor, *args: Any) -> None:
        super().__init__(actor, *args)
        self.connections = connections(actor)

    def clean_name(self) -> str:
        """So that reloading the page with the key does not make a second key."""
        name = self.cleaned_data["name"]
        if self.connections.filter(name=name).exists():
            message = _("An app of this name is connected. For a new key, disconnect it first.")
            raise forms.ValidationError(message)
        return name


class Receipts(forms.Form):
    also = forms.ModelMultipleChoiceField(Erasure.across_tenants.none(), required=False)

    def __init__(self, actor: Actor, *args: Any) -> None:
        super().__init__(*args)
        offer(self.fields["also"], erasures.receipts(actor))
