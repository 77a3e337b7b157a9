from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.actions import sign_on
from accounts.models import CredentialKind
from accounts.openid import REFETCH_INTERVAL, ProviderUnavailable
from memoryadmin.api.base import ApiView
from memoryadmin.api.credentials import TokenOptionsSerializer, TokenSerializer


class ExchangeSerializer(TokenOptionsSerializer):
    subject_token = serializers.CharField(
        max_length=16_000, help_text="The person's JWT, from the tenant's OpenID provider."
    )


class ProviderDown(exceptions.APIException):
    status_code = 503
    wait = REFETCH_INTERVAL


class Exchanges(ApiView):
    kinds = (CredentialKind.AGENT,)

    @extend_schema(
        summary="Exchange a person's token for a user token",
        request=ExchangeSerializer,
        responses={201: TokenSerializer},
    )
    def post(self, request: Request) -> Response:
        body = self.body(ExchangeSerializer)
        try:
            # No Idempotency-Key: a retry, too, must prove that the person's token is still good.
            issued = sign_on.exchange(
                self.actor,
                body["subject_token"],
                mode=body["mode"],
                projects=body["scopes"],
                autonomous=body["autonomous"],
            )
        except ProviderUnavailable as error:
            raise ProviderDown(str(error)) from None
        return Response(self.show(TokenSerializer, issued), 201)


urlpatterns = [path("token-exchanges", Exchanges.as_view(), name="token-exchanges")]
