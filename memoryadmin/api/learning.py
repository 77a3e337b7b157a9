from functools import partial
from operator import itemgetter
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.actions import idempotency
from conversations.actions import sessions
from conversations.models import TurnRole
from conversations.redaction import Redacted
from conversations.resends import Message
from facts.access import outcomes
from facts.drafts import Outcome
from facts.learning import learn
from memoryadmin.api.base import AgentView
from memoryadmin.api.parsing import Strict, name_field
from memoryadmin.api.serializers.facts import OutcomeSerializer
from memoryadmin.api.serializers.messages import messages_field


class LearnSerializer(Strict):
    conversation = name_field()
    messages = messages_field(help_text="The new exchange. Those sent before are passed over.")
    scope = name_field(100, required=False, help_text="For facts about the team's work.")
    keep_only = serializers.BooleanField(default=False, help_text="Keep turns, and learn nothing.")
    may_be_pasted = serializers.BooleanField(
        default=False, help_text="The words may be someone else's, so each new fact is held."
    )

    def validate_conversation(self, name: str) -> str:
        if "/" in name:
            raise serializers.ValidationError("It is part of an address, so it can hold no slash.")
        return name


class LearnedSerializer(serializers.Serializer[Any]):
    outcomes = OutcomeSerializer(many=True)


class Learn(AgentView):
    @extend_schema(
        summary="Keep an exchange, and learn from it",
        request=LearnSerializer,
        responses=LearnedSerializer,
    )
    def post(self, request: Request) -> Response:
        actor, body = self.actor, self.body(LearnSerializer)
        name, scope = body["conversation"], learn.shared_scope(actor, body.get("scope"))
        messages = [
            Message(message["role"], Redacted.of(message["content"]))
            for message in body["messages"]
            if message["role"] in TurnRole.values and message["content"].strip()
        ]
        key = request.headers.get("Idempotency-Key")
        add = partial(sessions.add_messages, actor, name, messages, learn=not body["keep_only"])
        unread, is_retry = self.once(
            lambda: (add(), False),
            ids=itemgetter(0),
            again=lambda numbers: (numbers, True),
            in_batches=len(messages) > sessions.MESSAGES_AT_ONCE,
        )
        learned = learn.learn(actor, name, unread, scope, may_be_pasted=body["may_be_pasted"])
        if key and (learned or is_retry):
            learned = self._as_first_answered(key, learned)
        return Response(self.show(LearnedSerializer, {"outcomes": learned}))

    def _as_first_answered(self, key: str, learned: list[Outcome]) -> list[Outcome]:
        """A retry finds its turns read, so it is given the outcomes of the first try."""
        return idempotency.once(
            self.actor,
            f"{key}\noutcomes",
            request="",
            perform=lambda: learned,
            ids=lambda first: list(map(outcomes.ids_of, first)),
            again=lambda first: learned or [outcomes.rebuilt(self.actor, ids) for ids in first],
        )


urlpatterns = [path("learn", Learn.as_view(), name="learn")]
