from dataclasses import replace
from typing import Any, cast

from django import forms
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from accounts.access import members
from accounts.access.connections import connections
from accounts.actor import Actor
from accounts.models import Agent
from accounts.modes import Mode
from facts.access import own
from facts.drafts import Draft
from facts.models import Fact, FactType
from memoryadmin.pages.fact_forms import NewFactForm
from memoryadmin.pages.forms import DayField, offer
from sentences.subjects import Subject

LONGEST_PAUSE_DAYS = 3650


class AssistantField(forms.ModelChoiceField):
    def __init__(self, **options: Any) -> None:
        options.setdefault("label", _("Assistant"))
        super().__init__(Agent.across_tenants.none(), to_field_name="name", **options)


class AssistantForm(forms.Form):
    """A form whose `agent` field offers the actor's assistants."""

    needs_memory = False

    def __init__(self, actor: Actor, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        agents = members.agents(actor)
        if self.needs_memory:
            agents = agents.filter(memory=True, stopped_at=None)
        self.assistants = agents
        offer(self.fields["agent"], agents)


class SearchForm(forms.Form):
    q = forms.CharField(label=_("Search"), required=False, max_length=200, widget=forms.SearchInput)

    def narrow(self, found: QuerySet[Fact]) -> QuerySet[Fact]:
        if not self.is_valid():
            return found.none()
        return own.containing(found, self.cleaned_data["q"]).filter(self.condition())

    def condition(self) -> Q:
        """What the other fields ask for."""
        raise NotImplementedError


class MemoryFilterForm(AssistantForm, SearchForm):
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
    subject = forms.ChoiceField(
        label=_("Subject"),
        required=False,
        choices={
            "": _("Any subject"),
            Subject.IDENTITY: _("Who you are"),
            Subject.FAMILY: _("Family and friends"),
            Subject.HOME: _("Home"),
            Subject.WORK: _("Work"),
            Subject.TECHNOLOGY: _("Technology"),
            Subject.FOOD: _("Food"),
            Subject.TRAVEL: _("Travel"),
            Subject.MONEY: _("Money"),
            Subject.SHOPPING: _("Shopping"),
            Subject.LEISURE: _("Leisure"),
            Subject.WELLBEING: _("Wellbeing"),
            Subject.LEARNING: _("Learning"),
            Subject.SCHEDULE: _("Schedule"),
            Subject.REPLIES: _("How to reply to you"),
        },
    )

    def condition(self) -> Q:
        agent, kind = self.cleaned_data["agent"], self.KINDS.get(self.cleaned_data["kind"], Q())
        if subject := self.cleaned_data["subject"]:
            kind &= Q(index__subject=subject)
        return kind & (Q(scope__agent=agent) | Q(all_agents=True)) if agent else kind


class SharedFilterForm(SearchForm):
    by = forms.ChoiceField(
        label=_("Came from"), required=False, choices={"": _("Anyone"), "me": _("You")}
    )

    def __init__(self, actor: Actor, *args: Any) -> None:
        super().__init__(*args)
        self.person = actor.require_person()

    def condition(self) -> Q:
        return Q(author=self.person) if self.cleaned_data["by"] else Q()


class AddFactForm(AssistantForm, NewFactForm):
    needs_memory = True
    field_order = [*Fact.WORDS, "agent"]

    agent = AssistantField(label=_("Which assistant is it for?"), empty_label=None)

    def draft(self) -> Draft:
        draft = Draft(agent=self.cleaned_data["agent"], **self.words)
        if self.is_procedure:
            return replace(draft, type=FactType.PROCEDURE)
        return replace(draft, standing_order=self.cleaned_data["standing_order"] or None)


class PauseForm(AssistantForm):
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
        label=_("Until"),
        help_text=_("Leave it empty to pause until you resume."),
        required=False,
        inclusive=False,
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        cast(DayField, self.fields["until"]).allow(LONGEST_PAUSE_DAYS)


class WhoseMemoryForm(AssistantForm):
    agent = AssistantField(label=_("Kept by"), required=False, empty_label=_("All assistants"))


class ConnectionForm(AssistantForm):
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
