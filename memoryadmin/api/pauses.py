from datetime import MAXYEAR, datetime
from typing import Any
from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import members
from accounts.actions import pauses, people
from accounts.modes import PAUSE_MODES
from memoryadmin.api.base import AppView, PageQuery, page_of
from memoryadmin.api.parsing import Strict, name_field
from memoryadmin.api.serializers.drafts import in_future

MODES = [mode.value for mode in PAUSE_MODES]


class PauseQuery(PageQuery):
    user = name_field(255)


class NewPauseSerializer(Strict):
    user = name_field(255)
    mode = serializers.ChoiceField(MODES)
    agent = name_field(100, required=False, help_text="Left out: every agent.")
    until = serializers.DateTimeField(required=False, validators=[in_future])

    def validate_until(self, until: datetime) -> datetime | None:
        """The end of time means no end. East of UTC, no page could show it."""
        return None if until.year == MAXYEAR else until


class PauseSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    mode = serializers.ChoiceField(MODES)
    agent = serializers.CharField(source="agent.name", allow_null=True)
    until = serializers.DateTimeField(allow_null=True)


class Pauses(AppView):
    query = PauseQuery

    @extend_schema(summary="List a person's pauses", responses=page_of(PauseSerializer))
    def get(self, request: Request) -> Response:
        key = self.actor.tenant.person_key(self.filters["user"])
        return self.page(PauseSerializer, members.pauses(self.actor).filter(person_key=key))

    @extend_schema(
        summary="Pause a person's memory",
        request=NewPauseSerializer,
        responses={201: PauseSerializer},
    )
    def post(self, request: Request) -> Response:
        body = self.body(NewPauseSerializer)
        user = body.pop("user")
        if "agent" in body:
            body["agent"] = members.agent_named(self.actor, body["agent"])
        pause = self.once(
            lambda: pauses.pause(self.actor, people.mention(self.actor, user), **body),
            ids=lambda pause: pause.pk,
            again=lambda pk: members.one(members.pauses(self.actor), pk=pk),
        )
        return Response(self.show(PauseSerializer, pause), 201)


class PauseEntry(AppView):
    @extend_schema(summary="End a pause", responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        return self.done_once(lambda: pauses.resume(self.actor, id))


urlpatterns = [
    path("pauses", Pauses.as_view(), name="pauses"),
    path("pauses/<uuid:id>", PauseEntry.as_view(), name="pause"),
]
