"""The console's pages for webhooks."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from accounts.access import members
from accounts.actor import Actor
from audit.vocabulary import Via
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.signin.forms import WebhookForm
from oversight.access import feed
from oversight.actions import webhooks


@door(Via.CONSOLE)
def index(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return render(request, "webhooks/list.html", {"webhooks": feed.webhooks(actor)})


@door(Via.CONSOLE, "GET", "HEAD", "POST")
def add(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = WebhookForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            added = webhooks.add(actor, form.cleaned_data["url"], form.actions)
            return render(request, "webhooks/added.html", {"added": added})
    return render(request, "webhooks/add.html", {"form": form})


@door(Via.CONSOLE, "POST")
def retry(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponseBase:
    webhooks.retry_now(actor, id)
    messages.success(request, _("It will be tried again in a few seconds."))
    return redirect("webhooks:list")


@door(Via.CONSOLE, "GET", "HEAD", "POST")
def remove(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponseBase:
    if request.method != "POST":
        webhook = members.one(feed.webhooks(actor), pk=id)
        return render(request, "webhooks/remove.html", {"webhook": webhook})
    webhooks.remove(actor, id)
    messages.success(request, _("The webhook was removed."))
    return redirect("webhooks:list")


app_name = "webhooks"
urlpatterns = [
    path("", index, name="list"),
    path("new", add, name="add"),
    path("<uuid:id>/retry", retry, name="retry"),
    path("<uuid:id>/remove", remove, name="remove"),
]
