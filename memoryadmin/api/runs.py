from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from conversations import access
from conversations.actions import traces
from conversations.models import StepKind
from conversations.redaction import Redacted
from facts.access import runs
from memoryadmin.api.base import AgentView, page_of
from memoryadmin.api.conversations import MAX_TURN, SearchSerializer
from memoryadmin.api.parsing import Query, Strict, name_field


class NewStepSerializer(Strict):
    kind = serializers.ChoiceField([kind.value for kind in StepKind if kind != StepKind.WRITE])
    tool = name_field(default="")
    text = serializers.CharField(
        default="", allow_blank=True, max_length=MAX_TURN, trim_whitespace=False
    )
    conversation = name_field(default="", help_text="Its mode then applies to the step.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not (attrs["text"] or attrs["tool"]):
            raise serializers.ValidationError({"text": "Required, unless `tool` is given."})
        return attrs


class AddedStepSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(allow_null=True)
    kept = serializers.BooleanField(help_text="False in private mode.")
    redacted = serializers.BooleanField(help_text="A secret was taken out of it.")


class TimelineQuery(Query):
    after = serializers.DateTimeField(default=None)
    limit = serializers.IntegerField(default=500, min_value=1, max_value=500)


class StepSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="For a recall, its id under `/recalls`.")
    created_at = serializers.DateTimeField()
    kind = serializers.ChoiceField([*StepKind.values, runs.RECALL])
    tool = serializers.CharField()
    text = serializers.CharField()
    result = serializers.DictField(help_text="Of a write or a recall, as codes and ids.")


class FoundStepSerializer(StepSerializer):
    run = serializers.CharField()


class RunSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    steps = StepSerializer(many=True)
    next = serializers.URLField(allow_null=True, help_text="Later steps, if there may be more.")


class Run(AgentView):
    query = TimelineQuery

    @extend_schema(
        summary="Read a run's steps, writes and recalls",
        parameters=[TimelineQuery],
        responses=RunSerializer,
    )
    def get(self, request: Request, id: str) -> Response:
        steps, following = runs.timeline(self.actor, id, **self.filters), None
        if len(steps) >= self.filters["limit"]:
            last = steps[-1].created_at.isoformat()
            following = replace_query_param(request.build_absolute_uri(), "after", last)
        return Response(self.show(RunSerializer, {"id": id, "steps": steps, "next": following}))


class Steps(AgentView):
    @extend_schema(
        summary="Add a step to a run's trace",
        request=NewStepSerializer,
        responses={201: AddedStepSerializer},
    )
    def post(self, request: Request, id: str) -> Response:
        body = self.body(NewStepSerializer)
        kind, said = StepKind(body.pop("kind")), Redacted.of(body.pop("text"))

        def add() -> dict[str, Any]:
            step = traces.add_step(self.actor, id, kind, said, **body)
            return {"id": step and step.pk, "kept": bool(step), "redacted": said.had_secret}

        added = self.once(add, ids=lambda reply: reply, again=lambda reply: reply)
        return Response(self.show(AddedStepSerializer, added), status=201)


class RunSearch(AgentView):
    @extend_schema(
        summary="Search your runs by words",
        request=SearchSerializer,
        responses=page_of(FoundStepSerializer),
    )
    def post(self, request: Request) -> Response:
        body = self.body(SearchSerializer)
        found = access.search_steps(self.actor, body["query"])[: body["limit"]]
        return Response({"results": self.show(FoundStepSerializer, found, many=True), "next": None})


urlpatterns = [
    path("runs/<str:id>", Run.as_view(), name="run"),
    path("runs/<str:id>/steps", Steps.as_view(), name="run-steps"),
    path("run-search", RunSearch.as_view(), name="run-search"),
]
