from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import members
from accounts.actions import credentials, people
from accounts.actions.credentials import Issued
from accounts.modes import Mode
from memoryadmin.addresses import public_url
from memoryadmin.api.base import AppView
from memoryadmin.api.parsing import Strict, locale_field, name_field
from memoryadmin.pages.entrances import is_portal_page


class NewKeySerializer(Strict):
    name = serializers.CharField(default="", max_length=100)


class UserSerializer(Strict):
    user = name_field(255, help_text="The tenant's own id for the person, compared exactly.")


class NewLinkSerializer(UserSerializer):
    name = serializers.CharField(
        required=False, max_length=100, help_text="What pages call the person, in place of the id."
    )
    locale = locale_field("The portal's language. Without it, the browser's is used.")
    next = serializers.CharField(
        required=False, max_length=500, help_text="The page to open, such as `/portal/waiting`."
    )

    def validate_next(self, address: str) -> str:
        if not is_portal_page(address):
            raise serializers.ValidationError("Give a portal page's path, such as /portal/waiting.")
        return address


class TokenOptionsSerializer(Strict):
    mode = serializers.ChoiceField(Mode.values, default=Mode.NORMAL.value)
    scopes = serializers.ListField(
        child=name_field(100), default=list, max_length=50, help_text="The projects at hand."
    )
    autonomous = serializers.BooleanField(default=False, help_text="Nobody is there to ask.")


class NewTokenSerializer(UserSerializer, TokenOptionsSerializer):
    agent = name_field(100)


class IssuedSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="credential.pk")
    expires_at = serializers.DateTimeField(source="credential.expires_at", allow_null=True)


class KeySerializer(IssuedSerializer):
    key = serializers.CharField(source="secret")


class TokenSerializer(IssuedSerializer):
    token = serializers.CharField(source="secret")


class LinkSerializer(IssuedSerializer):
    url = serializers.URLField(source="secret")


class Issuing(AppView):
    def issue(self, perform: Callable[[], Issued]) -> Issued:
        """No secret is kept, so a retry gets a new secret for the same credential."""
        return self.once(
            perform,
            ids=lambda issued: issued.credential.pk,
            again=lambda pk: credentials.reissue(self.actor, pk),
        )


class AgentKeys(Issuing):
    @extend_schema(
        summary="Make an agent key", request=NewKeySerializer, responses={201: KeySerializer}
    )
    def post(self, request: Request, name: str) -> Response:
        body, agent = self.body(NewKeySerializer), members.agent_named(self.actor, name)
        issued = self.issue(lambda: credentials.issue_agent_key(self.actor, agent, **body))
        return Response(self.show(KeySerializer, issued), 201)


class Tokens(Issuing):
    @extend_schema(
        summary="Make a user token", request=NewTokenSerializer, responses={201: TokenSerializer}
    )
    def post(self, request: Request) -> Response:
        body = self.body(NewTokenSerializer)
        agent = members.agent_named(self.actor, body["agent"])
        issued = self.issue(
            lambda: credentials.issue_token(
                self.actor,
                people.mention(self.actor, body["user"]),
                agent,
                mode=body["mode"],
                projects=body["scopes"],
                autonomous=body["autonomous"],
            )
        )
        return Response(self.show(TokenSerializer, issued), 201)


class PortalLinks(Issuing):
    @extend_schema(
        summary="Make a portal link", request=NewLinkSerializer, responses={201: LinkSerializer}
    )
    def post(self, request: Request) -> Response:
        body = self.body(NewLinkSerializer)

        def perform() -> Issued:
            person = people.mention(self.actor, body["user"])
            if "name" in body:
                people.rename(self.actor, person, body["name"])
            return credentials.issue_link(self.actor, person)

        issued = self.issue(perform)
        options = {name: body[name] for name in ("locale", "next") if name in body}
        url = public_url(reverse("link", args=[issued.secret], query=options), request)
        return Response(self.show(LinkSerializer, Issued(issued.credential, url)), 201)


class Revocation(AppView):
    @extend_schema(summary="Revoke a key, token or link", responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        return self.done_once(lambda: credentials.revoke(self.actor, id))


urlpatterns = [
    path("agents/<str:name>/keys", AgentKeys.as_view(), name="agent-keys"),
    path("tokens", Tokens.as_view(), name="tokens"),
    path("portal-links", PortalLinks.as_view(), name="portal-links"),
    path("credentials/<uuid:id>", Revocation.as_view(), name="credential"),
]
