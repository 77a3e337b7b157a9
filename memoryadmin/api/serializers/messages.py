"""Chat messages, as apps send them."""

from typing import Any

from rest_framework import serializers

from conversations.models import TurnRole
from conversations.resends import MAX_MESSAGES
from memoryadmin.api.parsing import Strict

MAX_TURN = 100_000


class ChatMessageSerializer(Strict):
    role = serializers.ChoiceField(
        [*TurnRole.values, "system", "developer"], help_text="The last two are passed over."
    )
    content = serializers.CharField(
        default="", allow_blank=True, max_length=MAX_TURN, trim_whitespace=False
    )


def messages_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=ChatMessageSerializer(), max_length=MAX_MESSAGES, **options)
