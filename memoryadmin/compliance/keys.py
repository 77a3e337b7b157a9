"""Compliance keys. A secret is in one reply, and never in a session or a redirect."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from accounts.access import directory, members
from accounts.actions import credentials
from accounts.actor import Actor
from audit.vocabulary import Via
from memoryadmin.compliance import forms
from memoryadmin.compliance.rendering import show
from memoryadmin.pages.doors import door
from memoryadmin.pages.forms import posted
from memoryadmin.pages.once import final
from memoryadmin.pages.paging import paged


@door(Via.COMPLIANCE, "GET", "POST")
def listing(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = forms.NewKeyForm(posted(request))
    if form.is_valid():
        issued = credentials.issue_compliance_key(actor, **form.cleaned_data)
        return final(show(request, actor, "key_made", issued=issued))
    page = paged(request, directory.compliance_keys(actor))
    return show(request, actor, "keys", form=form, page=page)


@door(Via.COMPLIANCE, "GET", "POST")
def revoke(request: HttpRequest, actor: Actor, key_id: UUID) -> HttpResponseBase:
    key = members.one(members.credentials(actor), pk=key_id)
    if request.method != "POST":
        return show(request, actor, "key_revoke", key=key)
    credentials.revoke(actor, key.pk)
    messages.success(request, _("Key revoked."))
    return redirect("compliance:keys")
