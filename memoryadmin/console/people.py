from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from accounts.access import directory, members
from accounts.actions import people, staff
from accounts.actions.credentials import Issued
from accounts.actor import Actor
from accounts.models import Person
from audit.vocabulary import Via
from memoryadmin.addresses import invitation_url
from memoryadmin.console.rendering import show
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.forms import posted
from memoryadmin.pages.once import final
from memoryadmin.pages.paging import paged
from memoryadmin.pages.shown import SettingsForm


class SearchForm(forms.Form):
    q = forms.CharField(
        label=_("Search by id, name or email"), required=False, widget=forms.SearchInput
    )


class StaffForm(SettingsForm):
    name = forms.CharField(label=_("Name"), max_length=100)
    admin = forms.BooleanField(
        label=_("Admin"),
        required=False,
        help_text=_("Runs this console: agents, keys, scopes, people and policy."),
    )
    compliance = forms.BooleanField(
        label=_("Compliance"),
        required=False,
        help_text=_(
            "Searches and exports history, and reads personal memory with a stated reason."
        ),
    )


@door(Via.CONSOLE)
def index(request: HttpRequest, actor: Actor, staff_only: bool = False) -> HttpResponseBase:
    form = SearchForm(request.GET)
    search = directory.staff if staff_only else directory.people
    page = paged(request, search(actor, form.cleaned_data["q"]) if form.is_valid() else [])
    return show(request, "people", page=page, form=form, staff_only=staff_only)


@door(Via.CONSOLE, "GET", "POST")
def detail(request: HttpRequest, actor: Actor, person_id: UUID) -> HttpResponseBase:
    person = _person(actor, person_id)
    is_staff = directory.staff(actor).filter(pk=person.pk).exists()
    initial = {"name": person.name, "admin": person.is_admin, "compliance": person.is_compliance}
    form = StaffForm(posted(request), initial=initial) if is_staff else None
    if form and form.is_valid():
        with errors_on(form):
            staff.update(actor, person, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("console:person", person.pk)
    return show(
        request,
        "person",
        person=person,
        form=form,
        is_self=person == actor.person,
        is_invitable=directory.invitable(actor).filter(pk=person.pk).exists(),
        memberships=directory.memberships(actor, person.pk),
    )


@door(Via.CONSOLE, "GET", "POST")
def invite(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = StaffForm(posted(request))
    if form.is_valid():
        return _show_once(request, staff.invite_new(actor, **form.cleaned_data))
    return show(request, "invite", form=form)


@door(Via.CONSOLE, "POST")
def invite_again(request: HttpRequest, actor: Actor, person_id: UUID) -> HttpResponseBase:
    return _show_once(request, staff.invite_again(actor, _person(actor, person_id)))


@door(Via.CONSOLE, "POST")
def withdraw(request: HttpRequest, actor: Actor, person_id: UUID) -> HttpResponseBase:
    staff.withdraw_invitation(actor, _person(actor, person_id))
    messages.success(request, _("Invitation withdrawn."))
    return redirect("console:person", person_id)


@door(Via.CONSOLE, "GET", "POST")
def deactivate(request: HttpRequest, actor: Actor, person_id: UUID) -> HttpResponseBase:
    person = _person(actor, person_id)
    if request.method != "POST":
        return show(request, "deactivate", person=person)
    people.deactivate(actor, person)
    messages.success(request, _("Person deactivated."))
    return redirect("console:person", person.pk)


@door(Via.CONSOLE, "POST")
def reactivate(request: HttpRequest, actor: Actor, person_id: UUID) -> HttpResponseBase:
    people.reactivate(actor, _person(actor, person_id))
    messages.success(request, _("Person reactivated."))
    return redirect("console:person", person_id)


def _person(actor: Actor, person_id: UUID) -> Person:
    return members.one(directory.people(actor), pk=person_id)


def _show_once(request: HttpRequest, issued: Issued) -> HttpResponseBase:
    link = invitation_url(issued.secret, request)
    return final(show(request, "invited", invitation=issued.credential, link=link))
