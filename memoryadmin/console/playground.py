"""Sample text is posted, so that it reaches no address bar or log, and is then forgotten."""

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext_lazy as _

from accounts.actor import Actor
from audit.vocabulary import Via
from facts.actions import playground
from facts.drafts import Draft, Source
from facts.gate.reading import MAX_TEXT
from facts.models import Origin
from memoryadmin.console.fields import AgentForm, LinesField, agent_field
from memoryadmin.console.rendering import show
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.forms import posted

SAMPLES = (
    "Prefers replies in Spanish.",
    "Is vegetarian.",
    "Prefers an aisle seat on flights.",
    "Writes backend services in Go.",
    "Has a dog named Biscuit.",
)


class GateForm(AgentForm):
    text = forms.CharField(
        label=_("Fact"),
        max_length=4000,
        initial=SAMPLES[0],
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
    )
    origin = forms.ChoiceField(label=_("How the agent knows"), choices=Origin.choices)
    standing_order = forms.BooleanField(label=_("It is a standing order"), required=False)
    agent = agent_field(empty_label=_("Any agent with memory on"))
    tool = forms.CharField(label=_("Tool"), max_length=200, required=False)
    field = forms.CharField(label=_("Tool's field"), max_length=200, required=False)

    @property
    def draft(self) -> Draft:
        typed = self.cleaned_data
        return Draft(
            typed["text"],
            origin=Origin(typed["origin"]),
            source=Source(run="playground", tool=typed["tool"], field=typed["field"]),
            standing_order=typed["standing_order"],
        )


class RecallForm(forms.Form):
    samples = LinesField(
        label=_("Sample facts"),
        help_text=_("One on each line, up to 50."),
        most=50,
        longest=MAX_TEXT,
        rows=7,
        initial=SAMPLES,
    )
    query = forms.CharField(
        label=_("Query"), max_length=2000, initial="Book me a flight to Lisbon."
    )


@door(Via.CONSOLE, "GET", "POST")
def gate(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form, outcome = GateForm(actor, posted(request)), None
    if form.is_valid():
        with errors_on(form):
            outcome = playground.try_gate(actor, form.draft, form.cleaned_data["agent"])
    return show(request, "playground_gate", form=form, outcome=outcome)


@door(Via.CONSOLE, "GET", "POST")
def recall(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = RecallForm(posted(request))
    trial = playground.try_recall(actor, **form.cleaned_data) if form.is_valid() else None
    return show(request, "playground_recall", form=form, trial=trial)
