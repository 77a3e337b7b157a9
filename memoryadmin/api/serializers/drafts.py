"""Writes, as agents send them."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from django.utils import timezone
from rest_framework import serializers

from facts.drafts import Draft, Source
from facts.models import FactType, Origin
from memoryadmin.api.parsing import Strict, name_field

FACT_TYPES = [kind.value for kind in FactType if kind != FactType.PROCEDURE]
# Longer text is a 400. Up to here the gate answers, and says where long text belongs.
MAX_JUDGED = 4000


def in_future(moment: datetime) -> None:
    if moment <= timezone.now():
        raise serializers.ValidationError("Choose a time in the future.")


class SourceSerializer(Strict):
    conversation = name_field(required=False)
    turn = serializers.IntegerField(required=False, min_value=0, max_value=2**31 - 2)
    run = name_field(required=False)
    tool = name_field(required=False)
    field = name_field(required=False)
    quote = serializers.CharField(required=False, allow_blank=True, max_length=1000)

    def validate(self, attrs: dict[str, Any]) -> Source:
        for pair in (("conversation", "turn"), ("tool", "field")):
            for given, needed in (pair, pair[::-1]):
                if given in attrs and needed not in attrs:
                    raise serializers.ValidationError({needed: f"Required with `{given}`."})
        if not attrs.keys() & {"conversation", "run", "tool"}:
            raise serializers.ValidationError(
                "Give `conversation` and `turn`, or `run`, or `tool` and `field`."
            )
        return Source(**attrs)


class ChangeSerializer(Strict):
    """What a PATCH may hold. A fact's owner and scope never change."""

    text = serializers.CharField(
        required=False, max_length=MAX_JUDGED, help_text="One fact, in at most 300 characters."
    )
    origin = serializers.ChoiceField(Origin.values, required=False)
    source = SourceSerializer(required=False)  # type: ignore[assignment]
    topic = serializers.CharField(
        required=False, allow_blank=True, max_length=100, help_text="A slot with one value."
    )
    expires_at = serializers.DateTimeField(required=False, validators=[in_future])


class NewSerializer(ChangeSerializer):
    text = serializers.CharField(
        max_length=MAX_JUDGED, help_text="One fact, in at most 300 characters."
    )
    origin = serializers.ChoiceField(Origin.values)
    source = SourceSerializer()
    scope = name_field(100, required=False, help_text="`personal`, or a shared scope's name.")
    replaces = serializers.UUIDField(required=False)


class FactChangeSerializer(ChangeSerializer):
    type = serializers.ChoiceField(FACT_TYPES, required=False)
    always = serializers.BooleanField(required=False)
    standing_order = serializers.BooleanField(required=False)
    coexists_with = serializers.ListField(
        child=serializers.UUIDField(), required=False, max_length=50
    )


class NewFactSerializer(NewSerializer, FactChangeSerializer):
    pass


def _lines(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(max_length=300), max_length=20, **options
    )


class ProcedureChangeSerializer(ChangeSerializer):
    steps = _lines(required=False, min_length=1)
    pitfalls = _lines(required=False)


class NewProcedureSerializer(NewSerializer, ProcedureChangeSerializer):
    text = serializers.CharField(max_length=MAX_JUDGED, help_text="When to use it.")
    steps = _lines(min_length=1)


def draft_of(fields: dict[str, Any], base: Draft | None = None) -> Draft:
    """A draft from validated fields, laid over the fact that it changes if there is one."""
    fields = {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}
    return replace(base, **fields) if base else Draft(**fields)
