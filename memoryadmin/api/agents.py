from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import members
from accounts.actions.agents import put_agent
from accounts.models import Agent
from memoryadmin.api.base import AppView, PageQuery, SettingsView, page_of
from memoryadmin.api.parsing import Strict, name_field


class ToolsField(serializers.DictField):
    """Each tool, with those of its fields that may become facts."""

    child = serializers.ListField(child=name_field(), max_length=100)

    def to_internal_value(self, data: dict[str, Any]) -> dict[str, Any]:
        serializers.ListField(child=name_field(), max_length=100).run_validation(list(data))
        return super().to_internal_value(data)


class AgentSettingsSerializer(Strict):
    memory = serializers.BooleanField(required=False)
    tools = ToolsField(required=False, help_text='As {"tool": ["field", …]}.')
    extracts = serializers.BooleanField(
        required=False, help_text="Propose facts from the turns that it posts, as /learn does."
    )
    recall = serializers.ChoiceField(
        Agent.Recall.values, required=False, help_text="`all` gives whatever fits the budget."
    )


class AgentSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    memory = serializers.BooleanField()
    tools = ToolsField()
    extracts = serializers.BooleanField()
    recall = serializers.ChoiceField(Agent.Recall.values)
    stopped_at = serializers.DateTimeField(allow_null=True)


class Agents(AppView):
    query = PageQuery

    @extend_schema(summary="List agents", responses=page_of(AgentSerializer))
    def get(self, request: Request) -> Response:
        return self.page(AgentSerializer, members.agents(self.actor))


class AgentSettings(SettingsView):
    def read(self, **path: str) -> Any:
        return self.show(AgentSerializer, members.agent_named(self.actor, path["name"]))

    @extend_schema(summary="Read an agent", responses=AgentSerializer)
    def get(self, request: Request, name: str) -> Response:
        return self.shown()

    @extend_schema(
        summary="Create or change an agent",
        request=AgentSettingsSerializer,
        responses={200: AgentSerializer, 201: AgentSerializer},
    )
    def put(self, request: Request, name: str) -> Response:
        body = self.body(AgentSettingsSerializer)
        return self.written(lambda: put_agent(self.actor, name, **body)[1])


urlpatterns = [
    path("agents", Agents.as_view(), name="agents"),
    path("agents/<str:name>", AgentSettings.as_view(), name="agent"),
]
