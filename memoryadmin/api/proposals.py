from typing import Any
from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import identity, members
from facts.access import proposals
from facts.drafts import Outcome, Result
from facts.review import review, reviewers
from memoryadmin.api.base import AgentView, AppView, PageQuery, page_of
from memoryadmin.api.outcomes import outcome_once
from memoryadmin.api.parsing import Strict, locale_field, name_field
from memoryadmin.api.serializers.facts import OutcomeSerializer, ProposalSerializer


class WaitingQuery(PageQuery):
    user = name_field(255, required=False, help_text="Only what this person can decide.")
    id = serializers.UUIDField(required=False, help_text="The `target` of a `proposal.held` event.")
    locale = locale_field("The language of `question` and `why`, in place of Accept-Language.")


class QueuedProposalSerializer(serializers.Serializer[Any]):
    """A waiting proposal, with nothing of what it says."""

    id = serializers.UUIDField()
    version = serializers.IntegerField()
    scope = serializers.CharField(source="scope.name")
    agent = serializers.CharField(source="agent.name", allow_null=True)
    created_at = serializers.DateTimeField()
    lapses_at = serializers.DateTimeField()
    deciders = serializers.ListField(
        child=serializers.CharField(), help_text="Your ids for the people who can decide it."
    )


class WaitingProposalSerializer(ProposalSerializer, QueuedProposalSerializer):
    """For the schema: the two kinds of entry have only some fields in common."""

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        shared = ProposalSerializer().fields.keys() & QueuedProposalSerializer().fields.keys()
        for name in fields.keys() - shared:
            fields[name].required = fields[name].read_only = False
        return fields


class DecisionSerializer(Strict):
    user = name_field(255)
    decision = serializers.ChoiceField(["approve", "reject"])
    version = serializers.IntegerField(
        required=False, min_value=1, help_text="The proposal's version, as the person saw it."
    )
    consent = serializers.BooleanField(
        default=False, help_text="The person agreed to a question that named `consent_categories`."
    )
    keep_both = serializers.BooleanField(
        default=False, help_text="Approve it beside the facts that it seemed to contradict."
    )


class Waiting(AppView):
    query = WaitingQuery

    @extend_schema(
        summary="List the proposals that wait",
        description="With `user`, each has its text. Without, each has its `deciders` instead.",
        responses=page_of(WaitingProposalSerializer),
    )
    def get(self, request: Request) -> Response:
        which = {"pk": self.filters["id"]} if "id" in self.filters else {}
        if "user" not in self.filters:
            everyones = reviewers.waiting(self.actor).filter(**which)
            return self.page(QueuedProposalSerializer, everyones, describe=reviewers.with_deciders)
        waiting = self.actor.tenant.proposals.none()
        for person in members.people(self.actor).filter(external_id=self.filters["user"]):
            waiting = proposals.decidable(identity.on_word_of(self.actor, person)).filter(**which)
        return self.page(ProposalSerializer, waiting.prefetch_related("fact", "disputes__fact"))


class ProposalEntry(AgentView):
    @extend_schema(summary="Read one of your proposals", responses=ProposalSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        proposal = members.one(proposals.authored(self.actor), pk=id)
        return Response(self.show(ProposalSerializer, proposal))


class Decision(AppView):
    @extend_schema(
        summary="Pass on a person's decision",
        request=DecisionSerializer,
        responses={200: OutcomeSerializer, 422: OutcomeSerializer},
    )
    def post(self, request: Request, id: UUID) -> Response:
        body = self.body(DecisionSerializer)
        self.actor = identity.on_word_of(self.actor, members.person_named(self.actor, body["user"]))
        version = body.get("version", self.expected_version)

        def decide() -> Outcome:
            if body["decision"] == "approve":
                # With no version, approve only what has not changed since it was proposed.
                return review.approve(
                    self.actor,
                    id,
                    version=version or 1,
                    keep_both=body["keep_both"],
                    consent=body["consent"],
                )
            review.reject(self.actor, id, version=version)
            return Outcome(Result.UNCHANGED, proposal=proposals.decidable_proposal(self.actor, id))

        outcome = outcome_once(self, decide)
        status = 422 if outcome.result == Result.REFUSED else 200
        return Response(self.show(OutcomeSerializer, outcome), status)


urlpatterns = [
    path("proposals", Waiting.as_view(), name="proposals"),
    path("proposals/<uuid:id>", ProposalEntry.as_view(), name="proposal"),
    path("proposals/<uuid:id>/decision", Decision.as_view(), name="decision"),
]
