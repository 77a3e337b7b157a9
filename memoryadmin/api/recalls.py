from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access.members import one
from facts.access import recalls
from facts.recall import feedback
from facts.recall.recall import recall
from memoryadmin.api.base import AgentView
from memoryadmin.api.parsing import Strict
from memoryadmin.api.serializers.recalls import (
    QuestionSerializer,
    RecallSerializer,
    RecollectionSerializer,
    question_of,
    why_empty,
)


class UsedSerializer(Strict):
    facts = serializers.ListField(child=serializers.UUIDField(), max_length=1000)


class Recall(AgentView):
    @extend_schema(
        summary="Recall what fits a task",
        request=QuestionSerializer,
        responses=RecollectionSerializer,
    )
    def post(self, request: Request) -> Response:
        found = recall(self.actor, question_of(self.body(QuestionSerializer)))
        return Response(self.show(RecollectionSerializer, found))


class RecallRecord(AgentView):
    @extend_schema(summary="Read what a recall returned, and why", responses=RecallSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        record = one(recalls.recalls(self.actor), pk=id)
        given = [
            (fact.is_procedure, item | {"id": fact.pk, "scope": fact.scope.name})
            for fact, item in recalls.given(self.actor, record)
        ]
        shown = {
            "id": record.pk,
            "created_at": record.created_at,
            "facts": [item for is_procedure, item in given if not is_procedure],
            "procedures": [item for is_procedure, item in given if is_procedure],
            "reasons": why_empty(record.why_empty),
            "used": record.used,
        }
        return Response(self.show(RecallSerializer, shown))


class Used(AgentView):
    @extend_schema(
        summary="Report which facts helped", request=UsedSerializer, responses={204: None}
    )
    def post(self, request: Request, id: UUID) -> Response:
        used = self.body(UsedSerializer)["facts"]
        return self.done_once(lambda: feedback.report_used(self.actor, id, used))


urlpatterns = [
    path("recall", Recall.as_view(), name="recall"),
    path("recalls/<uuid:id>", RecallRecord.as_view(), name="recall-record"),
    path("recalls/<uuid:id>/used", Used.as_view(), name="recall-used"),
]
