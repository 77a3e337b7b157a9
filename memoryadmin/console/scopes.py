from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from accounts.access import directory, members, scopes
from accounts.actions.scopes import add_scope, put_scope, set_role
from accounts.actor import Actor
from accounts.errors import Conflict, Invalid, Stale
from accounts.models import Agent, Person, Role, Scope, ScopeKind
from audit.vocabulary import Via
from facts.access import activity
from facts.review import reviewers
from memoryadmin.console.fields import AgentForm, agent_field
from memoryadmin.console.rendering import show
from memoryadmin.pages import shown
from memoryadmin.pages.doors import back, door, errors_on
from memoryadmin.pages.forms import posted
from memoryadmin.pages.paging import paged
from memoryadmin.pages.shown import SettingsForm

# An agent decides no proposal and manages nothing, whatever it is granted.
AGENT_ROLES = Role.choices[:2]


class NewScopeForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        max_length=100,
        help_text=_("As agents will call it, such as “repo:payments-api”. It cannot be changed."),
    )
    kind = forms.ChoiceField(
        label=_("Kind"),
        widget=forms.RadioSelect,
        initial=ScopeKind.PROJECT,
        choices=[
            (ScopeKind.PROJECT, _("Project: its members recall it when they name the project")),
            (
                ScopeKind.GROUP,
                _("Group: its members always recall it, and every write is reviewed"),
            ),
            (ScopeKind.TENANT, _("Everyone: all people recall it, and every write is reviewed")),
        ],
    )


class ProjectRulesForm(SettingsForm):
    trusts_agents = forms.BooleanField(
        label=_("Trust agents' word"),
        required=False,
        help_text=_(
            "Store facts without review even if no checked turn or allowed tool backs them."
        ),
    )


class WideRulesForm(SettingsForm):
    allows_self_approval = forms.BooleanField(
        label=_("Let reviewers approve their own writes"),
        required=False,
        help_text=_("Otherwise every write needs a second person."),
    )


class AddPersonForm(forms.Form):
    prefix = "person"
    person = forms.CharField(label=_("Person's id or staff email"), max_length=255)
    role = forms.ChoiceField(label=_("Their role"), choices=Role.choices)


class AddAgentForm(AgentForm):
    prefix = "agent"
    agent = agent_field(required=True, empty_label=_("Choose…"))
    role = forms.ChoiceField(label=_("Its role"), choices=AGENT_ROLES)


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)


@door(Via.CONSOLE)
def index(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    page = paged(request, directory.scopes_with_counts(actor))
    facts, unreviewable = activity.facts_per_scope(actor), reviewers.unreviewable_scopes(actor)
    listed = [(scope, facts.get(scope.pk, 0), scope in unreviewable) for scope in page]
    return show(request, "scopes", page=page, listed=listed)


@door(Via.CONSOLE, "GET", "POST")
def new(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = NewScopeForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            name, kind = form.cleaned_data["name"], ScopeKind(form.cleaned_data["kind"])
            scope = add_scope(actor, name, kind)
            messages.success(request, _("Scope added. Now give people and agents a role in it."))
            return redirect("console:scope", scope.pk)
    return show(request, "scope_new", form=form)


@door(Via.CONSOLE)
def detail(request: HttpRequest, actor: Actor, scope_id: UUID) -> HttpResponseBase:
    return _show_scope(request, actor, _scope(actor, scope_id))


@door(Via.CONSOLE, "POST")
def set_rules(request: HttpRequest, actor: Actor, scope_id: UUID) -> HttpResponseBase:
    scope = _scope(actor, scope_id)
    form = _rules_form(scope)(request.POST, initial=vars(scope))
    if form.is_valid():
        put_scope(actor, scope.name, ScopeKind(scope.kind), **form.cleaned_data)
        messages.success(request, _("Rules saved."))
    return redirect("console:scope", scope.pk)


@door(Via.CONSOLE, "POST")
def add_person(request: HttpRequest, actor: Actor, scope_id: UUID) -> HttpResponseBase:
    scope, form = _scope(actor, scope_id), AddPersonForm(request.POST)
    if form.is_valid():
        with errors_on(form):
            person = _known_person(actor, form.cleaned_data["person"])
            return _granted(request, actor, scope, person, form.cleaned_data["role"])
    return _show_scope(request, actor, scope, person_form=form)


@door(Via.CONSOLE, "POST")
def add_agent(request: HttpRequest, actor: Actor, scope_id: UUID) -> HttpResponseBase:
    scope, form = _scope(actor, scope_id), AddAgentForm(actor, request.POST)
    if form.is_valid():
        with errors_on(form):
            agent, role = form.cleaned_data["agent"], form.cleaned_data["role"]
            return _granted(request, actor, scope, agent, role)
    return _show_scope(request, actor, scope, agent_form=form)


@door(Via.CONSOLE, "POST")
def change_role(
    request: HttpRequest, actor: Actor, scope_id: UUID, holder_id: UUID
) -> HttpResponseBase:
    scope, form = _scope(actor, scope_id), RoleForm(request.POST)
    agent = members.agents(actor).filter(pk=holder_id).first()
    holder = agent or members.one(members.people(actor), pk=holder_id)
    role = scopes.roles(scope).get(holder.pk)
    if shown.values(request.POST).get("role", role) != role:
        message = _("Someone changed this role to “%(now)s” meanwhile, so nothing was done.")
        raise Stale(message % {"now": role.label if role else _("none")})
    if "remove" in request.POST:
        set_role(actor, scope, holder, None)
        messages.success(request, _("Role removed."))
    elif form.is_valid():
        set_role(actor, scope, holder, Role(form.cleaned_data["role"]))
        messages.success(request, _("Role saved."))
    else:
        raise Invalid("role", _("Choose a role."))
    return back(request, "console:scopes")


def _scope(actor: Actor, scope_id: UUID) -> Scope:
    return members.one(scopes.administered(actor), pk=scope_id)


def _rules_form(scope: Scope) -> type[forms.Form]:
    return WideRulesForm if scope.reaches_many else ProjectRulesForm


def _known_person(actor: Actor, typed: str) -> Person:
    """Nobody is created here: a mistyped id would be a grant waiting for a stranger."""
    people = members.people(actor)
    person = people.filter(external_id=typed).first()
    if person := person or people.filter(login__email__iexact=typed).first():
        return person
    raise Invalid("person", _("Nobody has this id or email. Look them up under People."))


def _granted(
    request: HttpRequest, actor: Actor, scope: Scope, holder: Person | Agent, role: str
) -> HttpResponseBase:
    if held := scopes.roles(scope).get(holder.pk):
        message = _("They already have the role “%(role)s” here. Change it in the list above.")
        raise Conflict(message % {"role": held.label})
    set_role(actor, scope, holder, Role(role))
    messages.success(request, _("Role saved."))
    return redirect("console:scope", scope.pk)


def _show_scope(
    request: HttpRequest, actor: Actor, scope: Scope, **bound: forms.Form
) -> HttpResponseBase:
    roles, page = scopes.roles(scope), paged(request, directory.people_in(actor, scope))
    unbound = {"person_form": AddPersonForm(), "agent_form": AddAgentForm(actor)}
    return show(
        request,
        "scope",
        scope=scope,
        page=page,
        people=[(person, roles.get(person.pk)) for person in page],
        agents=[(agent, roles.get(agent.pk)) for agent in directory.agents_in(actor, scope)],
        person_roles=Role.choices,
        agent_roles=AGENT_ROLES,
        rules_form=_rules_form(scope)(initial=vars(scope)),
        unreviewable=[each for each in reviewers.unreviewable_scopes(actor) if each == scope],
        **unbound | bound,
    )
