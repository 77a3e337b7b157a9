from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access.sign_on import configured, required
from accounts.actions import sign_on
from accounts.outbound import MAX_URL
from memoryadmin.api.base import SettingsView
from memoryadmin.api.parsing import Strict

DEFAULTS: dict[str, Any] = {"user_claim": "sub", "audience": "", "admits_new_people": False}


class ProviderSerializer(Strict):
    """A setting that is left out keeps its value, unless the issuer changes."""

    issuer = serializers.CharField(max_length=MAX_URL)
    client_id = serializers.CharField(max_length=255)
    client_secret = serializers.CharField(required=False, write_only=True, max_length=1000)
    user_claim = serializers.CharField(
        required=False,
        max_length=100,
        help_text="The claim with your id for a person; `sub` at first.",
    )
    audience = serializers.CharField(
        required=False, allow_blank=True, max_length=255, help_text="Switches token exchange on."
    )
    admits_new_people = serializers.BooleanField(required=False)


class ProviderSettings(SettingsView):
    def read(self, **path: str) -> Any:
        return self.show(ProviderSerializer, required(configured(self.actor)))

    @extend_schema(summary="Read the OpenID provider's settings", responses=ProviderSerializer)
    def get(self, request: Request) -> Response:
        return self.shown()

    @extend_schema(
        summary="Set the OpenID provider",
        request=ProviderSerializer,
        responses={200: ProviderSerializer, 201: ProviderSerializer},
    )
    def put(self, request: Request) -> Response:
        body = self.body(ProviderSerializer)
        sign_on.check_issuer(self.actor, body["issuer"])

        def write() -> bool:
            old, standing = configured(self.actor), DEFAULTS
            if old and old.issuer == body["issuer"]:
                standing = {name: getattr(old, name) for name in DEFAULTS}
            return sign_on.set_provider(self.actor, **standing | body)

        return self.written(write)

    @extend_schema(summary="Switch single sign-on off", responses={204: None})
    def delete(self, request: Request) -> Response:
        return self.done_once(lambda: sign_on.remove_provider(self.actor))


urlpatterns = [path("provider", ProviderSettings.as_view(), name="provider")]
