"""What a model may send: a few of the REST serializers' fields, described for a model."""

import json
from contextlib import suppress
from typing import Any

from rest_framework import serializers

from facts.models import Origin
from memoryadmin.api.parsing import Strict
from memoryadmin.api.serializers.drafts import NewFactSerializer
from memoryadmin.api.serializers.recalls import QuestionSerializer


class Arguments(Strict):
    offered: dict[str, str]  # Each field that a model is offered, and what it is told about it.

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        return {name: fields[name] for name in self.offered}

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            data = {name: _as_meant(self.fields.get(name), value) for name, value in data.items()}
        return super().to_internal_value(data)

    def json_schema(self) -> dict[str, Any]:
        """Flat and without unions, which some models' tool formats cannot hold."""
        return {
            "type": "object",
            "properties": {
                name: _type_of(field) | {"description": self.offered[name]}
                for name, field in self.fields.items()
            },
            "required": [name for name, field in self.fields.items() if field.required],
            "additionalProperties": False,
        }


class RememberArguments(Arguments, NewFactSerializer):
    origin = serializers.ChoiceField(
        [origin.value for origin in Origin if origin != Origin.VERIFIED], required=False
    )
    quote = serializers.CharField(required=False, allow_blank=True, max_length=1000)

    offered = {
        "text": "One fact, as one sentence of at most 300 characters that makes sense alone and "
        "keeps close to the person's words: “Prefers replies in Spanish.”",
        "origin": "`stated` (the default) if the person said it, `confirmed` if you asked and "
        "they agreed, `inferred` if it is your own conclusion, which is never kept.",
        "quote": "The person's own words, for whoever has to approve the fact.",
        "type": "`profile` is about the person. `project` is about the work or "
        "repository at hand, and may be shared with its team. `episodic` is a dated event or "
        "decision that will matter later.",
        "scope": "Leave it out, unless the person wants the fact in a named shared scope.",
        "replaces": "The id of a fact that is no longer true, and that this one takes over from.",
        "coexists_with": "The ids of facts listed in `conflicts` that are still true too.",
        "always": "True only for what every reply needs, such as the person's name or language.",
        "standing_order": "True if the person wants an instruction followed in every "
        "conversation. They are asked to approve it.",
        "expires_at": "When it stops being true, if the person said: an ISO 8601 date and time.",
    }


class RecallArguments(Arguments, QuestionSerializer):
    offered = {
        "query": "The request at hand, in plain words. Required without `subject` or `all`.",
        "subject": "Give the facts on this subject, such as one in `subjects_left_out`.",
        "all": "True to list all that is kept about the person and the project at hand, as when "
        "asked “What do you know about me?”",
        "scopes": "The names of projects to read too, such as one in `scopes_left_out`.",
        "limit": "How many facts at most. The default is 5.",
    }


class ForgetArguments(Arguments):
    id = serializers.UUIDField()

    offered = {"id": "The fact's id, from `recall` or `remember`."}


def _as_meant(field: Any, value: Any) -> Any:
    """Models and their apps send strings for everything: "3", "true", "null", a list as JSON."""
    if field is None or not isinstance(value, str):
        return value
    word = value.strip().lower()
    if not word or (word == "null" and not field.required):
        return None  # Models fill in arguments that they mean to leave out.
    kind = _type_of(field)["type"]
    if kind == "string":
        return value
    if kind == "array" and not word.startswith("["):
        return [value]
    with suppress(ValueError, RecursionError):
        return json.loads(value if kind == "array" else word)
    return value


def _type_of(field: Any) -> dict[str, Any]:
    match field:
        case serializers.BooleanField():
            return {"type": "boolean"}
        case serializers.IntegerField():
            return {"type": "integer", "minimum": field.min_value, "maximum": field.max_value}
        case serializers.ChoiceField():
            return {"type": "string", "enum": list(field.choices)}
        case serializers.ListField():
            return {"type": "array", "items": _type_of(field.child)}
    return {"type": "string"}
