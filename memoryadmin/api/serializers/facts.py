"""Facts, proposals and outcomes, as agents get them."""

from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from facts.access.facts import facts, may_see_source
from facts.drafts import Result
from facts.models import Content, Evidence, Fact, FactType, Origin, Proposal, ProposalStatus
from facts.reasons import EXPLANATIONS
from memoryadmin.pages import languages
from sentences.subjects import Subject

SUBJECTS = [subject.value for subject in Subject]


class SubjectField(serializers.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(SUBJECTS, allow_null=True, help_text="Null until it is read.", **options)

    def to_representation(self, value: str) -> Any:
        return value or None


class CitedSerializer(serializers.Serializer[Any]):
    conversation = serializers.CharField(required=False)
    turn = serializers.IntegerField(required=False)
    run = serializers.CharField(required=False)
    tool = serializers.CharField(required=False)
    field = serializers.CharField(required=False)
    quote = serializers.CharField(required=False)


class ContentSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    text = serializers.CharField()
    type = serializers.ChoiceField(FactType.values)
    topic = serializers.CharField()
    origin = serializers.ChoiceField(Origin.values)
    evidence = serializers.ChoiceField(Evidence.values)
    source = serializers.SerializerMethodField(  # type: ignore[assignment]
        help_text="Null, unless the caller is the one who wrote it."
    )
    always = serializers.BooleanField()
    standing_order = serializers.BooleanField()
    steps = serializers.ListField(child=serializers.CharField())
    pitfalls = serializers.ListField(child=serializers.CharField())
    version = serializers.IntegerField()

    @extend_schema_field(CitedSerializer(allow_null=True))
    def get_source(self, content: Content) -> dict[str, Any] | None:
        if not may_see_source(self.context["actor"], content):
            return None
        cited = {name: getattr(content, name) for name in Content.SOURCE}
        return {name: value for name, value in cited.items() if value not in ("", None)}


class FactSerializer(ContentSerializer):
    scope = serializers.CharField(source="scope.name")
    subject = SubjectField(source="index.subject")
    disputed = serializers.BooleanField()
    pinned = serializers.BooleanField()
    created_at = serializers.DateTimeField()
    confirmed_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField()


class ProcedureSerializer(FactSerializer):
    successes = serializers.IntegerField(source="index.successes")
    failures = serializers.IntegerField(source="index.failures")


class VersionSerializer(ContentSerializer):
    at = serializers.DateTimeField(source="history_date")
    by = serializers.SerializerMethodField()
    reason = serializers.CharField(source="history_change_reason")
    expires_at = serializers.DateTimeField()

    @extend_schema_field(serializers.ChoiceField(["agent", "person", "server"]))
    def get_by(self, version: Any) -> str:
        if version.history_user_id is None:
            return "server"
        return "agent" if version.history_user_id == version.agent_id else "person"


class BriefSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    text = serializers.CharField()
    version = serializers.IntegerField()


class ReasonSerializer(serializers.Serializer[Any]):
    code = serializers.ChoiceField(sorted(EXPLANATIONS))
    field = serializers.CharField()
    message = serializers.CharField(source="for_agent")
    belongs_in = serializers.CharField()


class ProposalSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(ProposalStatus.values, source="current_status")
    version = serializers.IntegerField()
    question = serializers.SerializerMethodField(help_text="What to ask whoever decides it.")
    why = serializers.SerializerMethodField(help_text="Why they are asked, in words for them.")
    scope = serializers.CharField(source="scope.name")
    agent = serializers.CharField(source="agent.name", allow_null=True)
    reasons = ReasonSerializer(many=True, source="held_for")
    consent_categories = serializers.ListField(
        child=serializers.CharField(), help_text="If there are any, approval needs `consent`."
    )
    fact_id = serializers.UUIDField(allow_null=True, help_text="What it changes, or became.")
    created_at = serializers.DateTimeField()
    lapses_at = serializers.DateTimeField()
    text = serializers.CharField(help_text="Empty once it is settled.")
    quote = serializers.CharField()
    steps = serializers.ListField(child=serializers.CharField())
    pitfalls = serializers.ListField(child=serializers.CharField())

    def to_representation(self, instance: Proposal) -> dict[str, Any]:
        request = self.context.get("request")
        language = languages.of_request(request) if request else settings.LANGUAGE_CODE
        with translation.override(language):
            shown = super().to_representation(instance)
        if not instance.is_waiting:  # A lapsed one, which upkeep has yet to erase.
            shown |= {"question": "", "text": "", "quote": "", "steps": [], "pitfalls": []}
        return shown

    def get_question(self, proposal: Proposal) -> str:
        question = self._what_to_keep(proposal)
        if subject := proposal.consent_subject:
            return _(
                "%(question)s It seems to be about your %(subject)s. Do you consent to its being "
                "kept? You can withdraw your consent at any time, which erases it."
            ) % {"question": question, "subject": subject}
        return question

    def get_why(self, proposal: Proposal) -> str:
        return " ".join(dict.fromkeys(reason.for_person for reason in proposal.held_for))

    def _what_to_keep(self, proposal: Proposal) -> str:
        new = _quoted(proposal)
        if proposal.retires:
            return _("Should this be forgotten? %(new)s") % {"new": new}
        contested: list[Fact] = [dispute.fact for dispute in proposal.disputes.all()]
        if old := " ".join(_quoted(fact) for fact in contested if self._may_quote(fact)):
            question = _("I have %(old)s Should %(new)s replace that, or are both true?")
            return question % {"old": old, "new": new}
        if proposal.fact and self._may_quote(proposal.fact):
            return _("Should %(old)s become %(new)s?") % {"old": _quoted(proposal.fact), "new": new}
        return _("Should this be remembered? %(new)s") % {"new": new}

    def _may_quote(self, fact: Fact) -> bool:
        """The person may since have closed it to the agent that proposed the change."""
        actor = self.context["actor"]
        return facts(actor).filter(pk=fact.pk).exists() if actor.agent else fact.is_live


def _quoted(content: Content) -> str:
    return _("“%(text)s”") % {"text": content.text}


class OutcomeSerializer(serializers.Serializer[Any]):
    outcome = serializers.ChoiceField([result.value for result in Result], source="result")
    reasons = ReasonSerializer(many=True)
    fact = FactSerializer(required=False)
    previous = BriefSerializer(required=False)
    proposal = ProposalSerializer(required=False)
    conflicts = BriefSerializer(many=True, required=False)
    evicted = BriefSerializer(many=True, required=False)

    def to_representation(self, instance: Any) -> dict[str, Any]:
        shown = super().to_representation(instance)
        return {name: value for name, value in shown.items() if value or name == "reasons"}
