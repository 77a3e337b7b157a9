from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.actions.tenants import set_policy
from accounts.policy import CEILINGS
from memoryadmin.api.agents import ToolsField
from memoryadmin.api.base import SettingsView
from memoryadmin.api.parsing import Strict
from sentences.concerns import SENSITIVE


class PolicySerializer(Strict):
    allowed_categories = serializers.ListField(
        child=serializers.ChoiceField(sorted(map(str, SENSITIVE))), required=False, max_length=20
    )
    consent_categories = serializers.ListField(
        child=serializers.ChoiceField(sorted(map(str, SENSITIVE))),
        required=False,
        max_length=20,
        help_text="A personal fact in one of these is held until its person consents.",
    )
    blocked_terms = serializers.ListField(
        child=serializers.CharField(max_length=100), required=False, max_length=500
    )
    tools = ToolsField(required=False, help_text="Allowed to every agent.")
    require_checked_evidence = serializers.BooleanField(required=False)

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            name: serializers.IntegerField(
                required=False, allow_null=True, min_value=1, max_value=most
            )
            for name, most in CEILINGS.items()
        }


class PolicySettings(SettingsView):
    def read(self, **path: str) -> Any:
        return self.show(PolicySerializer, self.actor.tenant.policy)

    @extend_schema(summary="Read the policy", responses=PolicySerializer)
    def get(self, request: Request) -> Response:
        return self.shown()

    @extend_schema(
        summary="Change the named settings", request=PolicySerializer, responses=PolicySerializer
    )
    def put(self, request: Request) -> Response:
        changes = self.body(PolicySerializer)

        def write() -> bool:
            set_policy(self.actor, **changes)
            return False

        return self.written(write)


urlpatterns = [path("policy", PolicySettings.as_view(), name="policy")]
