from collections.abc import Callable
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import directory, members, scopes
from accounts.actions import people
from accounts.actor import Actor
from accounts.models import Person, Role
from memoryadmin.api.base import AppView, PageQuery, page_of
from memoryadmin.api.credentials import UserSerializer
from memoryadmin.api.parsing import name_field

STATES = ["active", "deactivated"]


class PeopleQuery(PageQuery):
    user = name_field(255, required=False)
    id = serializers.UUIDField(required=False, help_text="An event's `person` or `subject`.")
    state = serializers.ChoiceField(STATES, required=False)
    scope = name_field(100, required=False, help_text="Only its members, each with their `role`.")


class PersonSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="pk", help_text="The id that events give them.")
    user = serializers.CharField(source="external_id")
    name = serializers.CharField(allow_blank=True)
    state = serializers.ChoiceField(STATES)
    paused = serializers.BooleanField(help_text="For one agent, or for all.")
    restricted = serializers.BooleanField()
    role = serializers.ChoiceField(Role.values, required=False)
    created_at = serializers.DateTimeField()


class People(AppView):
    query = PeopleQuery

    @extend_schema(summary="List people", responses=page_of(PersonSerializer))
    def get(self, request: Request) -> Response:
        columns = {"user": "external_id", "id": "pk", "state": "state"}
        wanted = {columns[name]: self.filters[name] for name in columns.keys() & self.filters}
        found = directory.people_with_state(self.actor).filter(**wanted)
        if "scope" in self.filters:
            scope = scopes.administered_named(self.actor, self.filters["scope"])
            found = scopes.with_role(found, scope)
        return self.page(PersonSerializer, found)


class StateChange(AppView):
    def change(self, action: Callable[[Actor, Person], None]) -> Response:
        person = members.person_named(self.actor, self.body(UserSerializer)["user"])
        self.once(lambda: action(self.actor, person), again=lambda ids: None)
        changed = members.one(directory.people_with_state(self.actor), pk=person.pk)
        return Response(self.show(PersonSerializer, changed))


class Deactivation(StateChange):
    @extend_schema(
        summary="End a person's access, and keep their memory",
        request=UserSerializer,
        responses=PersonSerializer,
    )
    def post(self, request: Request) -> Response:
        return self.change(people.deactivate)


class Reactivation(StateChange):
    @extend_schema(
        summary="Give a person access again", request=UserSerializer, responses=PersonSerializer
    )
    def post(self, request: Request) -> Response:
        return self.change(people.reactivate)


urlpatterns = [
    path("people", People.as_view(), name="people"),
    path("people/deactivate", Deactivation.as_view(), name="deactivate"),
    path("people/reactivate", Reactivation.as_view(), name="reactivate"),
]
