"""The one route that takes an operator key."""

from typing import Any

from django.urls import path
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access.operators import Operator, authenticate
from accounts.actions import operators
from memoryadmin.addresses import invitation_url
from memoryadmin.api.authentication import bearer_secret
from memoryadmin.api.base import ApiView
from memoryadmin.api.parsing import Strict


class OperatorAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Operator]:
        return None, authenticate(bearer_secret(request.META.get("HTTP_AUTHORIZATION", "")))


class OperatorScheme(OpenApiAuthenticationExtension):
    target_class = OperatorAuthentication
    name = "operator"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "An operator key."}


class NewTenantSerializer(Strict):
    slug = serializers.SlugField(max_length=50)
    name = serializers.CharField(default="", max_length=100, help_text="What people see.")


class CreatedTenantSerializer(serializers.Serializer[Any]):
    tenant = serializers.SlugField()
    app_key = serializers.CharField()
    admin_invite_url = serializers.URLField()


class Tenants(ApiView):
    authentication_classes = (OperatorAuthentication,)
    throttle_classes = ()
    kinds = ()

    def admit(self, actor: Any) -> None:
        self.operator: Operator = actor

    @extend_schema(
        summary="Create a tenant, with an operator key",
        request=NewTenantSerializer,
        responses={201: CreatedTenantSerializer},
    )
    def post(self, request: Request) -> Response:
        attempt = request.headers.get("Idempotency-Key", "")
        body = self.body(NewTenantSerializer)
        new = operators.create_tenant(self.operator, **body, attempt=attempt)
        url = invitation_url(new.admin_invitation, request)
        created = {"tenant": new.tenant.slug, "app_key": new.app_key, "admin_invite_url": url}
        return Response(created, 201)


urlpatterns = [path("tenants", Tenants.as_view(), name="tenants")]
