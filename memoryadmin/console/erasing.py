"""Erasing a person, a scope or the tenant: a preview, a typed name, and then the receipt."""

from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID

from django import forms
from django.contrib.auth import logout
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from accounts.access import members, scopes
from accounts.actor import Actor
from audit.vocabulary import Action, Via
from facts.erasure import erase, erasures
from facts.models import Erasure
from memoryadmin.console.rendering import show
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.forms import posted
from memoryadmin.pages.once import final
from memoryadmin.pages.paging import paged
from memoryadmin.pages.receipts import removed

# What people erase of their own memory is their business, and is not listed.
LISTED = (Action.PERSON_ERASED, Action.SCOPE_ERASED)


class ConfirmationForm(forms.Form):
    typed = forms.CharField(widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"}))

    def __init__(self, name: str, *args: Any) -> None:
        super().__init__(*args)
        self.name = name
        self.fields["typed"].label = _("Type “%(name)s” to confirm") % {"name": name}

    def clean_typed(self) -> None:
        if self.cleaned_data["typed"] != self.name.strip():
            raise ValidationError(_("That does not match. Nothing was erased."))


@door(Via.CONSOLE, "GET", "POST")
def person(request: HttpRequest, actor: Actor, person_id: UUID) -> HttpResponseBase:
    found = members.one(members.people(actor), pk=person_id)
    erasing = partial(erase.erase_person, actor, found)
    return _confirm(request, "erase_person", found.external_id, erasing, person=found)


@door(Via.CONSOLE, "GET", "POST")
def scope(request: HttpRequest, actor: Actor, scope_id: UUID) -> HttpResponseBase:
    found = members.one(scopes.administered(actor), pk=scope_id)
    erasing = partial(erase.erase_scope, actor, found)
    return _confirm(request, "erase_scope", found.name, erasing, scope=found)


@door(Via.CONSOLE, "GET", "POST")
def tenant(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    erasing = partial(erase.erase_tenant, actor)
    return _confirm(request, "erase_tenant", actor.tenant.slug, erasing, tenant=actor.tenant)


@door(Via.CONSOLE)
def receipts(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    page = paged(request, erasures.receipts(actor).filter(action__in=LISTED))
    return show(request, "receipts", page=page)


@door(Via.CONSOLE)
def receipt(request: HttpRequest, actor: Actor, erasure_id: UUID) -> HttpResponseBase:
    erasure = members.one(erasures.receipts(actor), pk=erasure_id, action__in=LISTED)
    return show(request, "receipt", erasure=erasure, removed=removed(erasure))


def _confirm(
    request: HttpRequest,
    template: str,
    name: str,
    erasing: Callable[..., Erasure],
    **context: object,
) -> HttpResponseBase:
    form = ConfirmationForm(name, posted(request))
    if form.is_valid():
        with errors_on(form):
            return _hand_over(request, erasing())
    preview = erasing(preview=True)
    return show(request, template, form=form, erasure=preview, removed=removed(preview), **context)


def _hand_over(request: HttpRequest, erasure: Erasure) -> HttpResponseBase:
    if erasure.action != Action.TENANT_ERASED:
        return redirect("console:receipt", erasure.pk)
    logout(request)  # There is no console left to come back to.
    page = show(request, "tenant_erased", erasure=erasure, removed=removed(erasure), shell=None)
    return final(page)
