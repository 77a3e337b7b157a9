from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from accounts.access import members
from accounts.actor import Actor
from accounts.outbound import MAX_URL
from audit.vocabulary import Action, Via
from memoryadmin.console.rendering import show
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.forms import posted
from memoryadmin.pages.once import final
from oversight.access import feed
from oversight.actions import webhooks


class WebhookForm(forms.Form):
    url = forms.CharField(label=_("Endpoint URL"), max_length=MAX_URL, widget=forms.URLInput)
    events = forms.ChoiceField(
        label=_("What to send"),
        choices=[
            ("changes", _("Changes to facts, and erasures")),
            ("everything", _("Every event in the history")),
        ],
        initial="changes",
        widget=forms.RadioSelect,
    )

    @property
    def actions(self) -> tuple[str, ...]:
        is_everything = self.cleaned_data["events"] == "everything"
        return tuple(Action) if is_everything else webhooks.DEFAULT_ACTIONS


@door(Via.CONSOLE)
def index(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return show(request, "webhooks", webhooks=feed.webhooks(actor))


@door(Via.CONSOLE, "GET", "POST")
def new(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = WebhookForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            added = webhooks.add(actor, form.cleaned_data["url"], form.actions)
            return final(show(request, "webhook_made", added=added))
    return show(request, "webhook_new", form=form)


@door(Via.CONSOLE, "POST")
def retry(request: HttpRequest, actor: Actor, webhook_id: UUID) -> HttpResponseBase:
    webhooks.retry_now(actor, webhook_id)
    messages.success(request, _("It will be tried again in a few seconds."))
    return redirect("console:webhooks")


@door(Via.CONSOLE, "GET", "POST")
def remove(request: HttpRequest, actor: Actor, webhook_id: UUID) -> HttpResponseBase:
    if request.method != "POST":
        webhook = members.one(feed.webhooks(actor), pk=webhook_id)
        return show(request, "webhook_remove", webhook=webhook)
    webhooks.remove(actor, webhook_id)
    messages.success(request, _("The webhook was removed."))
    return redirect("console:webhooks")
