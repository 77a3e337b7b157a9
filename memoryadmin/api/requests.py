"""People's requests for access, correction, restriction and erasure."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.http import HttpResponseBase
from django.urls import path
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access.members import one
from accounts.actions import notes
from accounts.models import CredentialKind
from memoryadmin.api.base import ApiView, PageQuery, page_of
from memoryadmin.api.erasures import ReceiptSerializer
from memoryadmin.api.parsing import Query, Strict, name_field
from memoryadmin.pages.downloads import json_attachment
from oversight.access import requests
from oversight.actions import requests as handling
from oversight.models import PersonRequest, RequestKind, RequestOutcome

STATES = ["open", "closed"]


class RequestQuery(PageQuery):
    user = name_field(255, required=False, help_text="It also finds a person who was erased.")
    reference = serializers.CharField(required=False, max_length=PersonRequest.MAX_REFERENCE)
    kind = serializers.ChoiceField(RequestKind.values, required=False)
    state = serializers.ChoiceField(STATES, required=False)


class BundleQuery(Query):
    shared = serializers.CharField(
        required=False, help_text="Ids from `shared-facts` to include, separated by commas."
    )

    def validate_shared(self, ids: str) -> set[UUID]:
        return {serializers.UUIDField().run_validation(each) for each in ids.split(",")}


class NewPersonRequestSerializer(Strict):
    user = name_field(255)
    kind = serializers.ChoiceField(RequestKind.values)
    reference = serializers.CharField(
        default="", max_length=PersonRequest.MAX_REFERENCE, help_text="Your own case number."
    )
    received_on = serializers.DateField(required=False, help_text="Left out: today.")


class StatedReasonSerializer(Strict):
    reason = serializers.CharField(max_length=notes.MAX_LENGTH)


class ClosingSerializer(Strict):
    outcome = serializers.ChoiceField(RequestOutcome.values, default=RequestOutcome.COMPLETED.value)
    reason = serializers.CharField(
        default="",
        max_length=notes.MAX_LENGTH,
        help_text="Needed to refuse it, or to complete it when nothing was done under it.",
    )


class CorrectionSerializer(Strict):
    fact = serializers.UUIDField()
    version = serializers.IntegerField(min_value=1, max_value=2**31 - 1)
    text = serializers.CharField()


class RequestedErasureSerializer(Strict):
    keep_account = serializers.BooleanField(
        default=False, help_text="Erase all their memory, and leave their id and roles."
    )


class CaseSerializer(serializers.Serializer[Any]):
    """A person's request."""

    id = serializers.UUIDField()
    user = serializers.CharField(allow_null=True, help_text="Null once they are erased.")
    kind = serializers.ChoiceField(RequestKind.values)
    reference = serializers.CharField()
    state = serializers.ChoiceField(STATES)
    outcome = serializers.ChoiceField(RequestOutcome.values, allow_blank=True)
    received_on = serializers.DateField()
    due_on = serializers.DateField()
    closed_at = serializers.DateTimeField(allow_null=True)
    user_was_known = serializers.BooleanField(help_text="False if this request first named them.")


class CaseStepSerializer(serializers.Serializer[Any]):
    at = serializers.DateTimeField(source="event.at")
    action = serializers.CharField(source="event.action")
    code = serializers.CharField(source="event.reason", help_text="The kind, step or outcome.")
    via = serializers.CharField(source="event.via")
    details = serializers.DictField(source="event.details")
    note = serializers.CharField(allow_blank=True)


class CaseReceiptSerializer(serializers.Serializer[Any]):
    request = CaseSerializer()
    steps = CaseStepSerializer(many=True)
    erasures = ReceiptSerializer(many=True)


class NamingFactSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    scope = serializers.CharField(source="scope.name")
    text = serializers.CharField()
    steps = serializers.ListField(child=serializers.CharField())
    pitfalls = serializers.ListField(child=serializers.CharField())


class RequestView(ApiView):
    kinds = (CredentialKind.APP, CredentialKind.COMPLIANCE)

    def case(self, id: UUID) -> PersonRequest:
        return one(requests.with_user(self.actor), pk=id)

    def work_on(self, id: UUID, perform: Callable[[], object]) -> Response:
        self.once(perform, again=lambda ids: None)
        return Response(self.show(CaseSerializer, self.case(id)))


class Requests(RequestView):
    query = RequestQuery

    @extend_schema(summary="List people's requests", responses=page_of(CaseSerializer))
    def get(self, request: Request) -> Response:
        names = self.filters.keys() - {"cursor", "limit"}
        found = requests.search(self.actor, **{name: self.filters[name] for name in names})
        return self.page(CaseSerializer, found)

    @extend_schema(
        summary="Log a person's request",
        request=NewPersonRequestSerializer,
        responses={201: CaseSerializer},
    )
    def post(self, request: Request) -> Response:
        body = self.body(NewPersonRequestSerializer)
        body.setdefault("received_on", timezone.localdate())
        id = self.once(
            lambda: handling.open_request_for(self.actor, **body).pk, ids=str, again=UUID
        )
        return Response(self.show(CaseSerializer, self.case(id)), 201)


class RequestEntry(RequestView):
    @extend_schema(summary="Read a request", responses=CaseSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        return Response(self.show(CaseSerializer, self.case(id)))


class Bundle(RequestView):
    query = BundleQuery

    @extend_schema(
        summary="Download all that is kept about the person",
        description="For an open access request. The person sees that it was read.",
        responses=OpenApiTypes.OBJECT,
    )
    def get(self, request: Request, id: UUID) -> HttpResponseBase:
        bundle = handling.make_bundle(self.actor, id, self.filters.get("shared", ()))
        return json_attachment(bundle, f"access-{self.case(id).number}.json")


class SharedFacts(RequestView):
    query = PageQuery

    @extend_schema(
        summary="List the shared facts that seem to name the person",
        description="A namesake's match too, so a bundle holds only those that you choose.",
        responses=page_of(NamingFactSerializer),
    )
    def get(self, request: Request, id: UUID) -> Response:
        naming = [fact.pk for fact in handling.read_shared_facts(self.actor, id)]
        facts = self.actor.tenant.facts.filter(pk__in=naming).select_related("scope")
        return self.page(NamingFactSerializer, facts)


class RequestReceipt(RequestView):
    @extend_schema(summary="Read what was done about a request", responses=CaseReceiptSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        steps = handling.read_receipt(self.actor, id)
        erasures = requests.erasures(self.actor, steps)
        receipt = {"request": self.case(id), "steps": steps, "erasures": erasures}
        return Response(self.show(CaseReceiptSerializer, receipt))


class Correction(RequestView):
    @extend_schema(
        summary="Reword one of the person's facts",
        request=CorrectionSerializer,
        responses=CaseSerializer,
    )
    def post(self, request: Request, id: UUID) -> Response:
        body = self.body(CorrectionSerializer)
        fact = body.pop("fact")
        return self.work_on(id, lambda: handling.correct(self.actor, id, fact, **body))


class Restriction(RequestView):
    @extend_schema(
        summary="Restrict the person's memory, and complete the request",
        request=None,
        responses=CaseSerializer,
    )
    def post(self, request: Request, id: UUID) -> Response:
        self.body(Strict)
        return self.work_on(id, lambda: handling.restrict(self.actor, id))


class RequestedErasure(RequestView):
    @extend_schema(
        summary="Erase the person, and complete the request",
        request=RequestedErasureSerializer,
        responses=CaseSerializer,
    )
    def post(self, request: Request, id: UUID) -> Response:
        body = self.body(RequestedErasureSerializer)
        return self.work_on(id, lambda: handling.erase_all(self.actor, id, **body))


class Extension(RequestView):
    @extend_schema(
        summary="Extend a request by two months, once",
        request=StatedReasonSerializer,
        responses=CaseSerializer,
    )
    def post(self, request: Request, id: UUID) -> Response:
        body = self.body(StatedReasonSerializer)
        return self.work_on(id, lambda: handling.extend(self.actor, id, **body))


class Closing(RequestView):
    @extend_schema(summary="Close a request", request=ClosingSerializer, responses=CaseSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        body = self.body(ClosingSerializer)
        return self.work_on(id, lambda: handling.close(self.actor, id, **body))


urlpatterns = [
    path("requests", Requests.as_view(), name="requests"),
    path("requests/<uuid:id>", RequestEntry.as_view(), name="request"),
    path("requests/<uuid:id>/bundle", Bundle.as_view(), name="request-bundle"),
    path("requests/<uuid:id>/shared-facts", SharedFacts.as_view(), name="request-shared-facts"),
    path("requests/<uuid:id>/receipt", RequestReceipt.as_view(), name="request-receipt"),
    path("requests/<uuid:id>/correct", Correction.as_view(), name="request-correct"),
    path("requests/<uuid:id>/restrict", Restriction.as_view(), name="request-restrict"),
    path("requests/<uuid:id>/erase", RequestedErasure.as_view(), name="request-erase"),
    path("requests/<uuid:id>/extend", Extension.as_view(), name="request-extend"),
    path("requests/<uuid:id>/close", Closing.as_view(), name="request-close"),
]
