import re
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from audit.vocabulary import Action, Via
from memoryadmin.api.base import AppView, page_of
from memoryadmin.api.parsing import Query, name_field
from oversight.access import feed

ANY_ACTION = "|".join(map(re.escape, Action.values))


class EventQuery(Query):
    after = serializers.IntegerField(
        default=0, min_value=0, help_text="The `sequence` of the last event that you handled."
    )
    limit = serializers.IntegerField(default=100, min_value=1, max_value=500)
    action = serializers.RegexField(
        rf"^({ANY_ACTION})(,({ANY_ACTION}))*$",
        required=False,
        max_length=2000,
        help_text="Only these actions, separated by commas.",
        error_messages={"invalid": f"Choose among: {', '.join(Action.values)}."},
    )
    user = name_field(255, required=False, help_text="Only events about this person.")
    target = serializers.UUIDField(required=False, help_text="Only this fact or other object.")


def _id(help_text: str) -> serializers.UUIDField:
    return serializers.UUIDField(allow_null=True, help_text=help_text)


class EventSerializer(serializers.Serializer[Any]):
    tenant = serializers.UUIDField()
    sequence = serializers.IntegerField()
    format = serializers.IntegerField()
    at = serializers.DateTimeField()
    action = serializers.ChoiceField(Action.values)
    via = serializers.ChoiceField(Via.values)
    person = _id("Who acted, or was acted for.")
    agent = _id("The agent that acted.")
    credential = _id("The key, token or session that was used.")
    subject = _id("Whose memory or access it concerns.")
    scope = _id("The scope that it concerns.")
    target = _id("The fact, proposal, key or other object.")
    version = serializers.IntegerField(allow_null=True)
    source = _id("The conversation or run.")  # type: ignore[assignment]
    expires_at = serializers.DateTimeField(allow_null=True)
    reason = serializers.CharField(allow_blank=True)
    details = serializers.DictField(help_text="Ids, numbers and codes.")
    commitment = serializers.CharField(allow_blank=True)
    previous = serializers.CharField(help_text="The hash of the event before.")
    hash = serializers.CharField()


class Events(AppView):
    query = EventQuery

    @extend_schema(
        summary="Follow the tenant's changes, oldest first",
        responses=page_of(EventSerializer),
    )
    def get(self, request: Request) -> Response:
        filters = self.filters
        found = feed.events(
            self.actor,
            after=filters["after"],
            actions=filters["action"].split(",") if "action" in filters else (),
            user=filters.get("user"),
            target=filters.get("target"),
        )
        limit = filters["limit"]
        events, following = list(found[: limit + 1]), None
        if len(events) > limit:
            url = request.build_absolute_uri()
            following = replace_query_param(url, "after", events[limit - 1].sequence)
        return Response({"results": [feed.message(e) for e in events[:limit]], "next": following})


urlpatterns = [path("events", Events.as_view(), name="events")]
