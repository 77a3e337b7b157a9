"""Filling a scope from a file of rules, and writing it out as one."""

from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.text import slugify

from accounts.actor import Actor
from audit.vocabulary import Via
from facts.access import curation
from facts.access.curation import Tab
from imports import markdown
from imports.choosing import Destination
from memoryadmin.pages import importing
from memoryadmin.pages.doors import door
from memoryadmin.pages.downloads import attachment
from memoryadmin.pages.forms import posted
from memoryadmin.pages.once import final
from memoryadmin.review.rendering import show


@door(Via.REVIEW, "GET", "POST")
def check(request: HttpRequest, actor: Actor, scope_id: UUID) -> HttpResponseBase:
    scope = curation.managed_scope(actor, scope_id)
    form = importing.SourceForm(posted(request), request.FILES or None)
    if form.is_valid() and (preview := importing.preview(actor, form, Destination(scope))):
        return show(request, actor, "import_preview", form=form, scope=scope, **preview)
    return show(request, actor, "import", form=form, scope=scope)


@door(Via.REVIEW, "POST")
def keep(request: HttpRequest, actor: Actor, scope_id: UUID) -> HttpResponseBase:
    scope = curation.managed_scope(actor, scope_id)
    if left_out := importing.keep(request, actor, Destination(scope)):
        return final(show(request, actor, "import_left_out", scope=scope, left_out=left_out))
    return redirect("review:scope", scope.pk)


@door(Via.REVIEW)
def export(request: HttpRequest, actor: Actor, scope_id: UUID) -> HttpResponseBase:
    scope = curation.reviewed_scope(actor, scope_id)
    tabs = (curation.facts_in(actor, scope, tab) for tab in (Tab.FACTS, Tab.PROCEDURES))
    facts = [fact for tab in tabs for fact in tab.order_by("created_at", "pk")]
    name = slugify(scope.name.replace(":", "-").replace("/", "-"))
    return attachment(
        markdown.write(scope.name, facts), f"{name}.md", "text/markdown; charset=utf-8"
    )
