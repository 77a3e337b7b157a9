"""Facts and procedures, which share their routes' code as they share everything else."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access.members import one
from facts import gate
from facts.access import facts
from facts.actions import lifetime, remember
from facts.drafts import Draft, Result
from facts.models import Fact, FactType
from facts.recall import feedback
from memoryadmin.api.base import AgentView, PageQuery, SerializerClass, page_of
from memoryadmin.api.outcomes import OUTCOMES, outcome_once, reply
from memoryadmin.api.parsing import Strict, name_field
from memoryadmin.api.serializers import drafts
from memoryadmin.api.serializers.facts import (
    SUBJECTS,
    FactSerializer,
    OutcomeSerializer,
    ProcedureSerializer,
    VersionSerializer,
)

FORGOTTEN = {204: None, 202: OutcomeSerializer, 422: OutcomeSerializer}


class ProcedureQuery(PageQuery):
    scope = name_field(100, required=False)
    topic = name_field(100, required=False)


class FactQuery(ProcedureQuery):
    type = serializers.ChoiceField(drafts.FACT_TYPES, required=False)
    subject = serializers.ChoiceField(SUBJECTS, required=False)


class ReportSerializer(Strict):
    success = serializers.BooleanField()


class FactView(AgentView):
    serializer: SerializerClass = FactSerializer
    new: type[Strict] = drafts.NewFactSerializer
    change: type[Strict] = drafts.FactChangeSerializer
    fixed: dict[str, Any] = {}

    def visible(self) -> QuerySet[Fact]:
        return facts.facts(self.actor).exclude(type=FactType.PROCEDURE).select_related("index")

    def write(self, draft: Draft) -> Response:
        reading = gate.read(self.actor, draft)  # Slow, so before `once` takes the lock.
        return reply(self, outcome_once(self, lambda: remember.remember_read(self.actor, reading)))


class ProcedureView(FactView):
    serializer = ProcedureSerializer
    new = drafts.NewProcedureSerializer
    change = drafts.ProcedureChangeSerializer
    fixed = {"type": FactType.PROCEDURE}

    def visible(self) -> QuerySet[Fact]:
        return facts.facts(self.actor).filter(type=FactType.PROCEDURE).select_related("index")


class Listing(FactView):
    def get(self, request: Request) -> Response:
        columns = {
            "scope": "scope__name",
            "topic": "topic",
            "type": "type",
            "subject": "index__subject",
        }
        wanted = {columns[name]: self.filters[name] for name in columns.keys() & self.filters}
        return self.page(self.serializer, self.visible().filter(**wanted))

    def post(self, request: Request) -> Response:
        fields = self.body(self.new) | self.fixed | {"version": self.expected_version}
        return self.write(drafts.draft_of(fields))


class Entry(FactView):
    def get(self, request: Request, id: UUID) -> Response:
        fact = one(self.visible(), pk=id)
        return Response(self.show(self.serializer, fact), headers={"ETag": f'"{fact.version}"'})

    def patch(self, request: Request, id: UUID) -> Response:
        changes = self.body(self.change)
        standing = Draft.changing(one(self.visible(), pk=id))
        if "text" in changes or self.expected_version is not None:
            # New words overwrite whatever stands; kept words must be the ones that were read.
            standing = replace(standing, version=self.expected_version)
        return self.write(drafts.draft_of(changes, standing))

    def delete(self, request: Request, id: UUID) -> Response:
        version = self.expected_version
        outcome = outcome_once(
            self,
            lambda: lifetime.forget(self.actor, one(self.visible(), pk=id).pk, version=version),
        )
        return Response(status=204) if outcome.result == Result.UPDATED else reply(self, outcome)


@extend_schema_view(
    get=extend_schema(summary="List versions, newest first", responses=page_of(VersionSerializer))
)
class FactHistory(FactView):
    query = PageQuery

    def get(self, request: Request, id: UUID) -> Response:
        return self.page(VersionSerializer, one(self.visible(), pk=id).history.all(), "-version")


@extend_schema_view(
    get=extend_schema(summary="List facts", responses=page_of(FactSerializer)),
    post=extend_schema(summary="Propose a fact", request=FactView.new, responses=OUTCOMES),
)
class Facts(Listing):
    query = FactQuery


@extend_schema_view(
    get=extend_schema(summary="Read a fact", responses=FactSerializer),
    patch=extend_schema(summary="Change a fact", request=FactView.change, responses=OUTCOMES),
    delete=extend_schema(summary="Retire a fact", responses=FORGOTTEN),
)
class FactEntry(Entry):
    pass


@extend_schema_view(
    get=extend_schema(summary="List procedures", responses=page_of(ProcedureSerializer)),
    post=extend_schema(
        summary="Propose a procedure", request=ProcedureView.new, responses=OUTCOMES
    ),
)
class Procedures(ProcedureView, Listing):
    query = ProcedureQuery


@extend_schema_view(
    get=extend_schema(summary="Read a procedure", responses=ProcedureSerializer),
    patch=extend_schema(summary="Change one", request=ProcedureView.change, responses=OUTCOMES),
    delete=extend_schema(summary="Retire a procedure", responses=FORGOTTEN),
)
class ProcedureEntry(ProcedureView, Entry):
    pass


class ProcedureHistory(ProcedureView, FactHistory):
    pass


class ProcedureOutcomes(AgentView):
    @extend_schema(summary="Report how it went", request=ReportSerializer, responses={204: None})
    def post(self, request: Request, id: UUID) -> Response:
        report = self.body(ReportSerializer)
        return self.done_once(lambda: feedback.report_outcome(self.actor, id, **report))


class DryRun(AgentView):
    @extend_schema(
        summary="Ask what the gate would do", request=FactView.new, responses=OutcomeSerializer
    )
    def post(self, request: Request) -> Response:
        outcome = remember.dry_run(self.actor, drafts.draft_of(self.body(FactView.new)))
        return Response(self.show(OutcomeSerializer, outcome))


urlpatterns = [
    path("facts", Facts.as_view(), name="facts"),
    path("facts/<uuid:id>", FactEntry.as_view(), name="fact"),
    path("facts/<uuid:id>/history", FactHistory.as_view(), name="fact-history"),
    path("gate", DryRun.as_view(), name="gate"),
    path("procedures", Procedures.as_view(), name="procedures"),
    path("procedures/<uuid:id>", ProcedureEntry.as_view(), name="procedure"),
    path("procedures/<uuid:id>/history", ProcedureHistory.as_view(), name="procedure-history"),
    path("procedures/<uuid:id>/outcomes", ProcedureOutcomes.as_view(), name="procedure-outcomes"),
]
