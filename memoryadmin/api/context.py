import json
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from facts.recall.context import DEFAULT_BUDGET, Brief, assemble
from facts.recall.window import Document
from memoryadmin.api.base import AgentView
from memoryadmin.api.parsing import Strict
from memoryadmin.api.serializers.recalls import (
    MAX_QUERY,
    QuestionSerializer,
    RecollectionSerializer,
    question_of,
)


class DocumentSerializer(Strict):
    text = serializers.CharField(trim_whitespace=False)
    title = serializers.CharField(default="", allow_blank=True, max_length=500)


class BriefRequestSerializer(QuestionSerializer):
    query = serializers.CharField(max_length=MAX_QUERY, trim_whitespace=False)
    system = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)
    documents = serializers.ListField(
        child=DocumentSerializer(), default=list, max_length=100, help_text="The best first."
    )
    live_state = serializers.DictField(default=dict, help_text="Rows from systems of record.")
    token_budget = serializers.IntegerField(
        default=DEFAULT_BUDGET, min_value=1, max_value=2_000_000, help_text="For all the messages."
    )

    def validate_live_state(self, values: dict[str, Any]) -> dict[str, Any]:
        try:
            json.dumps(values, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise serializers.ValidationError("Surrogate characters are not allowed.") from None
        return values


class MessageSerializer(serializers.Serializer[Any]):
    role = serializers.CharField(help_text="`system`, `user` or `assistant`.")
    content = serializers.CharField()


class LeftOutSerializer(serializers.Serializer[Any]):
    memories = serializers.IntegerField(help_text="Facts, procedures and standing orders.")
    turns = serializers.IntegerField()
    documents = serializers.ListField(child=serializers.IntegerField(), help_text="By index.")
    summary = serializers.BooleanField()
    task_state = serializers.BooleanField()
    live_state = serializers.BooleanField()


class ContextSerializer(serializers.Serializer[Any]):
    messages = MessageSerializer(many=True)
    stable_messages = serializers.IntegerField(help_text="Put a cache breakpoint after this many.")
    tokens = serializers.IntegerField(help_text="An estimate, on the high side.")
    recall = RecollectionSerializer(source="recollection")
    left_out = LeftOutSerializer()
    summary_due = serializers.BooleanField()
    revision = serializers.IntegerField(help_text="The conversation's ETag, for If-Match.")


class Context(AgentView):
    @extend_schema(
        summary="Assemble a turn's prompt",
        request=BriefRequestSerializer,
        responses=ContextSerializer,
    )
    def post(self, request: Request) -> Response:
        body = self.body(BriefRequestSerializer)
        documents = [Document(**document) for document in body.pop("documents")]
        brought = {name: body.pop(name) for name in ("system", "live_state", "token_budget")}
        brief = Brief(question_of(body), documents=documents, **brought)
        return Response(self.show(ContextSerializer, assemble(self.actor, brief)))


urlpatterns = [path("context", Context.as_view(), name="context")]
