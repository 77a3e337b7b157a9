from typing import Any
from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import members, scopes
from accounts.errors import Conflict
from accounts.models import Hold, Person, Scope
from audit.vocabulary import Action
from facts.erasure.legal_holds import place_hold, release_hold
from facts.models import Erasure
from memoryadmin.api.base import ComplianceView, PageQuery, page_of
from memoryadmin.api.parsing import name_field
from memoryadmin.api.requests import StatedReasonSerializer
from oversight.access import legal_holds, subjects


class HoldQuery(PageQuery):
    user = name_field(255, required=False)
    state = serializers.ChoiceField(["in_force", "released"], required=False)


class NewHoldSerializer(StatedReasonSerializer):
    user = name_field(255, required=False)
    scope = name_field(100, required=False)
    erasure = serializers.UUIDField(
        required=False, help_text="The receipt of an erased scope or person whose copy is kept."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs.keys() & {"user", "scope", "erasure"}) != 1:
            raise serializers.ValidationError(
                {"user": "Give one of `user`, `scope` and `erasure`."}
            )
        return attrs


class HoldSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="hold.pk")
    user = serializers.CharField(source="person.external_id", allow_null=True)
    scope = serializers.CharField(source="scope.name", allow_null=True)
    reason = serializers.CharField(source="placed.note", allow_null=True)
    created_at = serializers.DateTimeField(source="hold.created_at")
    released_at = serializers.DateTimeField(source="hold.released_at", allow_null=True)


class HoldView(ComplianceView):
    def hold(self, id: UUID) -> Hold:
        return members.one(legal_holds.holds(self.actor), pk=id)

    def described(self, id: UUID) -> Any:
        return self.show(HoldSerializer, *legal_holds.describe(self.actor, [self.hold(id)]))


class Holds(HoldView):
    query = HoldQuery

    @extend_schema(summary="List legal holds", responses=page_of(HoldSerializer))
    def get(self, request: Request) -> Response:
        found = legal_holds.holds(self.actor)
        if "user" in self.filters:
            found = found.filter(person_key=self.actor.tenant.person_key(self.filters["user"]))
        if "state" in self.filters:
            found = found.filter(released_at__isnull=self.filters["state"] == "in_force")
        return self.page(HoldSerializer, found, describe=legal_holds.describe)

    @extend_schema(
        summary="Place a legal hold on a person or a shared scope",
        request=NewHoldSerializer,
        responses={201: HoldSerializer},
    )
    def post(self, request: Request) -> Response:
        body = self.body(NewHoldSerializer)
        id = self.once(
            lambda: place_hold(self.actor, self._subject(body), reason=body["reason"]).pk,
            ids=str,
            again=UUID,
        )
        return Response(self.described(id), 201)

    def _subject(self, body: dict[str, Any]) -> Person | Scope | Erasure:
        if "scope" in body:
            return scopes.administered_named(self.actor, body["scope"])
        if "erasure" in body:
            whole = Action.PERSON_ERASED, Action.SCOPE_ERASED
            erasure = members.one(
                subjects.erasures(self.actor), pk=body["erasure"], action__in=whole
            )
            if erasure.is_held:
                return erasure
        else:
            found = subjects.subject_named(self.actor, body["user"])
            if found.person:
                return found.person
            if found.erasure and subjects.has_held_copy(self.actor, found):
                return found.erasure
        raise Conflict("This has been erased, and no copy is kept. It is too late for a hold.")


class Release(HoldView):
    @extend_schema(
        summary="Release a legal hold",
        description="The copies that no other hold keeps are erased.",
        request=StatedReasonSerializer,
        responses=HoldSerializer,
    )
    def post(self, request: Request, id: UUID) -> Response:
        body = self.body(StatedReasonSerializer)

        def release() -> None:
            if self.hold(id).released_at:
                raise Conflict("This hold has already been released.")
            release_hold(self.actor, id, **body)

        self.once(release, again=lambda ids: None)
        return Response(self.described(id))


urlpatterns = [
    path("holds", Holds.as_view(), name="holds"),
    path("holds/<uuid:id>/release", Release.as_view(), name="hold-release"),
]
