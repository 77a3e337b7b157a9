from collections.abc import Callable
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import members
from facts.erasure import erase
from facts.erasure.erasures import receipts
from facts.models import Erasure
from memoryadmin.api.base import AppView
from memoryadmin.api.parsing import Strict, name_field


class NewErasureSerializer(Strict):
    user = name_field(255, help_text="Alone: the person, and all that is kept about them.")
    fact = serializers.UUIDField(required=False, help_text="Only this fact of theirs.")
    agent = name_field(100, required=False, help_text="Only this agent's memory of them.")
    conversation = name_field(required=False, help_text="With `agent`: only this conversation.")
    preview = serializers.BooleanField(default=False, help_text="Count, and erase nothing.")

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for field in fields.values():
            field.allow_null = False
        return fields

    def to_internal_value(self, data: Any) -> Any:
        # Elsewhere null means left out. Here that would widen an erasure to the whole person.
        for name in ("fact", "agent", "conversation", "preview"):
            if isinstance(data, dict) and data.get(name, "") is None:
                raise serializers.ValidationError({name: "Leave it out, or give a value."})
        return super().to_internal_value(data)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "conversation" in attrs and "agent" not in attrs:
            raise serializers.ValidationError({"agent": "Required with `conversation`."})
        if "fact" in attrs and "agent" in attrs:
            raise serializers.ValidationError({"fact": "Give `fact` or `agent`, not both."})
        return attrs


class ReceiptSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    action = serializers.CharField()
    created_at = serializers.DateTimeField()
    counts = serializers.DictField(child=serializers.IntegerField())
    held = serializers.BooleanField(
        source="is_held", help_text="A legal hold keeps a copy that only compliance staff see."
    )
    progress = serializers.IntegerField(
        help_text="Below 100, a search for copies is to run or is running in the background. "
        "Until it ends, the conversations to be searched are hidden and `counts` may grow."
    )
    scrubbed_at = serializers.DateTimeField(
        allow_null=True, help_text="When the bytes left SQLite's files; null until they have."
    )


def erased_once(
    view: AppView, perform: Callable[[], Erasure], *, in_batches: bool = False
) -> Erasure:
    return view.once(
        perform,
        ids=lambda receipt: receipt.pk,
        again=lambda pk: members.one(receipts(view.actor), pk=pk),
        in_batches=in_batches,
    )


class Erasures(AppView):
    @extend_schema(
        summary="Erase a person, or part of their memory",
        request=NewErasureSerializer,
        responses={200: ReceiptSerializer, 201: ReceiptSerializer},
    )
    def post(self, request: Request) -> Response:
        body = self.body(NewErasureSerializer)
        if body["preview"]:
            return Response(self.show(ReceiptSerializer, self._erase(body)))
        receipt = erased_once(self, lambda: self._erase(body))
        return Response(self.show(ReceiptSerializer, receipt), 201)

    def _erase(self, body: dict[str, Any]) -> Erasure:
        person, preview = members.person_named(self.actor, body["user"]), body["preview"]
        if "fact" in body:
            return erase.erase_fact(
                replace(self.actor, person=person), body["fact"], preview=preview
            )
        if "agent" not in body:
            return erase.erase_person(self.actor, person, preview=preview)
        agent = members.agent_named(self.actor, body["agent"])
        if "conversation" not in body:
            return erase.erase_memory(self.actor, person, agent, preview=preview)
        key = replace(self.actor, person=person, agent=agent).private_id(body["conversation"])
        return erase.erase_conversation(self.actor, key, preview=preview)


class Receipt(AppView):
    @extend_schema(summary="Read an erasure's receipt", responses=ReceiptSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        return Response(self.show(ReceiptSerializer, members.one(receipts(self.actor), pk=id)))


urlpatterns = [
    path("erasures", Erasures.as_view(), name="erasures"),
    path("erasures/<uuid:id>", Receipt.as_view(), name="erasure"),
]
