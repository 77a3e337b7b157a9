from collections.abc import Callable
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from accounts.modes import Mode
from conversations import access
from conversations.actions import sessions
from conversations.actions.sessions import Session
from conversations.models import TurnRole
from conversations.redaction import Redacted, RedactedState
from memoryadmin.api.base import AgentView, PageQuery, page_of
from memoryadmin.api.parsing import Query, Strict
from memoryadmin.api.serializers.messages import MAX_TURN


class NewTurnSerializer(Strict):
    role = serializers.ChoiceField(TurnRole.values)
    text = serializers.CharField(
        max_length=MAX_TURN,
        trim_whitespace=False,
        allow_blank=True,
        help_text="Empty for a reply that only calls a tool.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["role"] == TurnRole.USER and not attrs["text"]:
            raise serializers.ValidationError({"text": "A person's turn cannot be empty."})
        return attrs


class NewSummarySerializer(Strict):
    text = serializers.CharField(max_length=sessions.MAX_SUMMARY)
    through_turn = serializers.IntegerField(min_value=1, max_value=2**31 - 1)


class ConversationChangeSerializer(Strict):
    mode = serializers.ChoiceField(Mode.values, required=False)
    state = serializers.DictField(required=False, help_text="Task state. It replaces the last.")


class SearchSerializer(Strict):
    query = serializers.CharField(max_length=1000)
    limit = serializers.IntegerField(default=10, min_value=1, max_value=50)


class TurnsQuery(Query):
    after = serializers.IntegerField(default=0, min_value=0, max_value=2**31 - 1)
    limit = serializers.IntegerField(default=500, min_value=1, max_value=500)


class TurnSerializer(serializers.Serializer[Any]):
    turn = serializers.IntegerField(source="number")
    role = serializers.ChoiceField(TurnRole.values)
    text = serializers.CharField()
    mode = serializers.ChoiceField(Mode.values, help_text="The mode that it came in.")
    created_at = serializers.DateTimeField()


class FoundTurnSerializer(TurnSerializer):
    conversation = serializers.CharField(source="conversation.name")


class AddedTurnSerializer(serializers.Serializer[Any]):
    turn = serializers.IntegerField(help_text="Its number, for a fact's `source`.")
    mode = serializers.ChoiceField(Mode.values)
    kept = serializers.BooleanField(
        help_text="False in private mode, and for a reply that an erasure overtook."
    )
    redacted = serializers.BooleanField(help_text="A secret was taken out of it.")
    summary_due = serializers.BooleanField()


class SummarySerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    through_turn = serializers.IntegerField()


class ListedConversationSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(source="name")
    mode = serializers.ChoiceField(Mode.values)
    turn_count = serializers.IntegerField()
    active_at = serializers.DateTimeField()


class ConversationSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    mode = serializers.ChoiceField(Mode.values, help_text="The strictest that applies now.")
    turn_count = serializers.IntegerField()
    state = serializers.DictField()
    summary = SummarySerializer(allow_null=True)
    summary_due = serializers.BooleanField()
    revision = serializers.IntegerField(
        help_text="The ETag. An erasure, or a change of state or mode, raises it."
    )


class TranscriptSerializer(ConversationSerializer):
    turns = TurnSerializer(many=True)
    next = serializers.URLField(allow_null=True, help_text="Later turns, if there are more.")


class Conversations(AgentView):
    query = PageQuery

    @extend_schema(
        summary="List your conversations",
        operation_id="conversations_list",
        parameters=[PageQuery],
        responses=page_of(ListedConversationSerializer),
    )
    def get(self, request: Request) -> Response:
        return self.page(ListedConversationSerializer, access.conversations(self.actor))


class SessionView(AgentView):
    def shown(
        self, session: Session, serializer: type[Any] = ConversationSerializer, **more: Any
    ) -> Response:
        row = session.conversation
        summary = {"text": row.summary, "through_turn": row.summary_through}
        fields = {
            "id": session.name,
            "mode": session.mode,
            "turn_count": row.turn_count,
            "state": row.state,
            "summary": summary if row.summary else None,
            "summary_due": session.summary_due,
            "revision": row.revision,
        }
        return Response(self.show(serializer, fields | more), headers={"ETag": f'"{row.revision}"'})

    def written(self, name: str, write: Callable[[], Session]) -> Response:
        return self.shown(self.once(write, again=lambda ids: sessions.read(self.actor, name)))


class Conversation(SessionView):
    query = TurnsQuery

    @extend_schema(
        summary="Read a conversation", parameters=[TurnsQuery], responses=TranscriptSerializer
    )
    def get(self, request: Request, id: str) -> Response:
        session = sessions.read(self.actor, id).require_found()
        after, limit = self.filters["after"], self.filters["limit"]
        later = access.turns(self.actor, session.conversation).filter(number__gt=after)
        turns, following = list(later[: limit + 1]), None
        if len(turns) > limit:
            last = turns[limit - 1].number
            following = replace_query_param(request.build_absolute_uri(), "after", last)
        return self.shown(session, TranscriptSerializer, turns=turns[:limit], next=following)

    @extend_schema(
        summary="Set a conversation's mode or task state",
        request=ConversationChangeSerializer,
        responses=ConversationSerializer,
    )
    def put(self, request: Request, id: str) -> Response:
        body, revision = self.body(ConversationChangeSerializer), self.expected_version
        mode = Mode(body["mode"]) if "mode" in body else None
        state = RedactedState.of(body["state"]) if "state" in body else None
        return self.written(
            id,
            lambda: sessions.put_conversation(
                self.actor, id, mode=mode, state=state, revision=revision
            ),
        )


class Turns(AgentView):
    @extend_schema(
        summary="Add a turn", request=NewTurnSerializer, responses={201: AddedTurnSerializer}
    )
    def post(self, request: Request, id: str) -> Response:
        body = self.body(NewTurnSerializer)
        said = Redacted.of(body["text"])

        def add() -> dict[str, Any]:
            session = sessions.add_turn(self.actor, id, TurnRole(body["role"]), said)
            return {
                "turn": session.conversation.turn_count,
                "mode": session.mode,
                "kept": session.turn is not None,
                "redacted": said.had_secret,
                "summary_due": session.summary_due,
            }

        added = self.once(add, ids=lambda reply: reply, again=lambda reply: reply)
        return Response(self.show(AddedTurnSerializer, added), status=201)


class Summary(SessionView):
    @extend_schema(
        summary="Replace the running summary",
        request=NewSummarySerializer,
        responses=ConversationSerializer,
    )
    def put(self, request: Request, id: str) -> Response:
        body, revision = self.body(NewSummarySerializer), self.expected_version
        summary, through = Redacted.of(body["text"]), body["through_turn"]
        return self.written(
            id, lambda: sessions.put_summary(self.actor, id, summary, through, revision=revision)
        )


class ConversationSearch(AgentView):
    @extend_schema(
        summary="Search your conversations by words",
        request=SearchSerializer,
        responses=page_of(FoundTurnSerializer),
    )
    def post(self, request: Request) -> Response:
        body = self.body(SearchSerializer)
        found = access.search_turns(self.actor, body["query"])[: body["limit"]]
        return Response({"results": self.show(FoundTurnSerializer, found, many=True), "next": None})


urlpatterns = [
    path("conversations", Conversations.as_view(), name="conversations"),
    path("conversations/<str:id>", Conversation.as_view(), name="conversation"),
    path("conversations/<str:id>/turns", Turns.as_view(), name="conversation-turns"),
    path("conversations/<str:id>/summary", Summary.as_view(), name="conversation-summary"),
    path("conversation-search", ConversationSearch.as_view(), name="conversation-search"),
]
