from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from conversations.models import TurnRole
from facts.models import FactType, Origin
from facts.recall.recall import WHY_EMPTY, Question, Recollection, Why
from memoryadmin.api.parsing import Strict, name_field
from memoryadmin.api.serializers.facts import SUBJECTS, BriefSerializer, SubjectField
from memoryadmin.api.serializers.messages import messages_field

MAX_QUERY = 32_000


class QuestionSerializer(Strict):
    query = serializers.CharField(required=False, max_length=MAX_QUERY)
    history = messages_field(
        required=False, help_text="The messages before the query, in place of the kept turns."
    )
    subject = serializers.ChoiceField(SUBJECTS, required=False, help_text="Give its facts.")
    task = serializers.CharField(required=False, max_length=1000, help_text="The task at hand.")
    tools = serializers.ListField(
        child=name_field(), required=False, max_length=50, help_text="The tools at hand."
    )
    scopes = serializers.ListField(
        child=name_field(100), required=False, max_length=50, help_text="Projects to search too."
    )
    conversation = name_field(required=False)
    run = name_field(required=False)
    limit = serializers.IntegerField(
        required=False, min_value=1, max_value=50, help_text="By default 5, or 50 for a subject."
    )
    token_budget = serializers.IntegerField(required=False, min_value=1, max_value=1_000_000)
    all = serializers.BooleanField(
        default=False, help_text="Read the personal scope and the named ones in full."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not (attrs.get("query") or attrs.get("all") or attrs.get("subject")):
            raise serializers.ValidationError(
                {"query": "Required, unless `subject` or `all` is given."}
            )
        return attrs


def question_of(fields: dict[str, Any]) -> Question:
    fields = dict(fields)
    hints = (fields.pop("task", ""), ", ".join(fields.pop("tools", ())).replace("_", " "))
    if history := fields.pop("history", None):
        said = [each["content"] for each in history if each["role"] == TurnRole.USER]
        if said and history[-1]["content"].strip() == fields.get("query", "").strip():
            del said[-1]  # Apps often send the list that they give their model.
        fields["earlier"] = tuple(filter(str.strip, said))
    return Question(
        hints=tuple(filter(None, hints)), scopes=tuple(fields.pop("scopes", ())), **fields
    )


class RecalledSerializer(BriefSerializer):
    type = serializers.ChoiceField(FactType.values)
    scope = serializers.CharField()
    origin = serializers.ChoiceField(Origin.values)
    expires_at = serializers.DateTimeField()
    disputed = serializers.BooleanField()
    always = serializers.BooleanField()
    standing_order = serializers.BooleanField()
    subject = SubjectField()


class RecalledProcedureSerializer(BriefSerializer):
    scope = serializers.CharField()
    steps = serializers.ListField(child=serializers.CharField())
    pitfalls = serializers.ListField(child=serializers.CharField())
    expires_at = serializers.DateTimeField()


class WhyEmptySerializer(serializers.Serializer[Any]):
    code = serializers.ChoiceField(list(WHY_EMPTY))
    message = serializers.CharField()


def why_empty(code: str) -> list[dict[str, str]]:
    return [{"code": code, "message": WHY_EMPTY[code]}] if code else []


class RecollectionSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(allow_null=True, help_text="Null in private mode.")
    facts = RecalledSerializer(many=True)
    procedures = RecalledProcedureSerializer(many=True)
    prompt = serializers.CharField()
    subjects_left_out = serializers.DictField(
        child=serializers.IntegerField(), help_text="How many other facts each subject has."
    )
    reasons = serializers.SerializerMethodField(help_text="Why it is empty, if it is.")

    @extend_schema_field(WhyEmptySerializer(many=True))
    def get_reasons(self, found: Recollection) -> list[dict[str, str]]:
        return why_empty(found.why_empty)


class GivenSerializer(BriefSerializer):
    scope = serializers.CharField()
    why = serializers.ChoiceField([why.value for why in Why])
    score = serializers.FloatField(required=False)
    meaning = serializers.FloatField(required=False)
    words = serializers.FloatField(required=False)


class RecallSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    created_at = serializers.DateTimeField()
    facts = GivenSerializer(many=True)
    procedures = GivenSerializer(many=True)
    reasons = WhyEmptySerializer(many=True)
    used = serializers.ListField(child=serializers.UUIDField(), allow_null=True)
