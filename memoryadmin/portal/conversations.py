from uuid import UUID

from django.http import HttpRequest, HttpResponse

from accounts.access.members import one
from accounts.actor import Actor
from audit.vocabulary import Via
from conversations import access as talk
from conversations.overview import overview
from facts.access import own
from memoryadmin.pages.doors import door
from memoryadmin.pages.paging import paged
from memoryadmin.portal.rendering import show

TURNS_ON_A_PAGE = 100


@door(Via.PORTAL)
def conversations(request: HttpRequest, actor: Actor) -> HttpResponse:
    return show(request, actor, "conversations", page=paged(request, overview(actor)))


@door(Via.PORTAL)
def conversation(request: HttpRequest, actor: Actor, conversation_id: UUID) -> HttpResponse:
    found = one(overview(actor), pk=conversation_id)
    return show(
        request,
        actor,
        "conversation",
        conversation=found,
        page=paged(request, talk.turns(actor, found), size=TURNS_ON_A_PAGE),
        learned=own.kept(actor).filter(conversation_key=found.pk),
    )
