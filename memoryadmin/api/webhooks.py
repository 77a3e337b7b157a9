from typing import Any
from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import members
from accounts.outbound import MAX_URL
from audit.vocabulary import Action
from memoryadmin.api.base import AppView, PageQuery, page_of
from memoryadmin.api.parsing import Strict
from oversight.access import feed
from oversight.actions import webhooks


class NewWebhookSerializer(Strict):
    url = serializers.CharField(max_length=MAX_URL)
    actions = serializers.ListField(
        child=serializers.ChoiceField(Action.values),
        required=False,
        min_length=1,
        max_length=len(Action),
        help_text="By default, changes to facts, and erasures.",
    )


class WebhookSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    url = serializers.CharField()
    actions = serializers.ListField(child=serializers.ChoiceField(Action.values))
    position = serializers.IntegerField(help_text="The last event that it is done with.")
    delivered_at = serializers.DateTimeField(allow_null=True)
    failures = serializers.IntegerField(help_text="Failed tries at the next event.")
    trouble = serializers.CharField(allow_blank=True, help_text="Why the last try failed.")


class AddedWebhookSerializer(WebhookSerializer):
    secret = serializers.CharField(help_text="For checking signatures. It is shown once.")


class Webhooks(AppView):
    query = PageQuery

    @extend_schema(summary="List webhooks", responses=page_of(WebhookSerializer))
    def get(self, request: Request) -> Response:
        return self.page(WebhookSerializer, feed.webhooks(self.actor))

    @extend_schema(
        summary="Add a webhook",
        request=NewWebhookSerializer,
        responses={201: AddedWebhookSerializer},
    )
    def post(self, request: Request) -> Response:
        body = self.body(NewWebhookSerializer)
        added = self.once(
            lambda: webhooks.add(self.actor, **body),
            ids=lambda added: added.webhook.pk,
            again=lambda pk: webhooks.Added.of(members.one(feed.webhooks(self.actor), pk=pk)),
        )
        return Response(self.show(WebhookSerializer, added.webhook) | {"secret": added.secret}, 201)


class OneWebhook(AppView):
    @extend_schema(summary="See how a webhook is doing", responses=WebhookSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        return Response(self.show(WebhookSerializer, members.one(feed.webhooks(self.actor), pk=id)))

    @extend_schema(summary="Remove a webhook", responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        return self.done_once(lambda: webhooks.remove(self.actor, id))


class Retry(AppView):
    @extend_schema(summary="Try a failing webhook again now", request=None, responses={204: None})
    def post(self, request: Request, id: UUID) -> Response:
        self.body(Strict)
        return self.done_once(lambda: webhooks.retry_now(self.actor, id))


urlpatterns = [
    path("webhooks", Webhooks.as_view(), name="webhooks"),
    path("webhooks/<uuid:id>", OneWebhook.as_view(), name="webhook"),
    path("webhooks/<uuid:id>/retry", Retry.as_view(), name="webhook-retry"),
]
