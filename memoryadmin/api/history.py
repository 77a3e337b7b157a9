"""Searching the history, and exporting it, with a compliance key."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import members, scopes
from accounts.actions import notes
from accounts.actor import Actor
from audit.models import Event
from memoryadmin.api.base import ComplianceView, PageQuery, page_of
from memoryadmin.api.events import EventSerializer
from memoryadmin.api.parsing import Strict, name_field
from oversight.access import history, subjects
from oversight.access.exports import exports as all_exports
from oversight.actions import exports, reading
from oversight.models import ExportFormat, ExportStatus


def _within_bounds(moment: datetime) -> None:
    if not history.FIRST_DAY <= moment.date() <= history.LAST_DAY:
        raise serializers.ValidationError("Give a time between the years 2000 and 2999.")


class SearchSerializer(Strict):
    reason = serializers.CharField(max_length=notes.MAX_LENGTH)
    with_text = serializers.BooleanField(
        default=False, help_text="Each person whose text is given can read the reason."
    )
    user = name_field(255, required=False, help_text="It also finds a person who was erased.")
    agent = name_field(100, required=False)
    scope = name_field(100, required=False)
    fact = serializers.UUIDField(required=False)
    action = serializers.ChoiceField(sorted(history.ACTIONS), required=False)
    start = serializers.DateTimeField(required=False, validators=[_within_bounds])
    end = serializers.DateTimeField(
        required=False, validators=[_within_bounds], help_text="Events at this time are left out."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "start" in attrs and "end" in attrs and attrs["end"] <= attrs["start"]:
            raise serializers.ValidationError({"end": "It must be later than `start`."})
        return attrs


class HistoryQuery(SearchSerializer, PageQuery):
    pass


class NewExportSerializer(SearchSerializer):
    format = serializers.ChoiceField(ExportFormat.values, default=ExportFormat.JSON_LINES.value)


class HistoryEntrySerializer(EventSerializer):
    person_name = serializers.CharField(allow_null=True)
    agent_name = serializers.CharField(allow_null=True)
    subject_name = serializers.CharField(allow_null=True)
    scope_name = serializers.CharField(allow_null=True)
    text = serializers.CharField(allow_null=True)
    previous_text = serializers.CharField(allow_null=True)
    source_name = serializers.CharField(allow_null=True)
    note = serializers.CharField(allow_null=True)

    def to_representation(self, instance: dict[str, Any]) -> dict[str, Any]:
        return instance  # As the hash covers it, to the digit.


class ExportSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(ExportStatus.values, source="current_status")
    format = serializers.ChoiceField(ExportFormat.values)
    with_text = serializers.BooleanField()
    filters = serializers.DictField(child=serializers.CharField())
    done = serializers.IntegerField(help_text="The events written so far.")
    total = serializers.IntegerField(allow_null=True)
    size = serializers.IntegerField(allow_null=True)
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(allow_null=True)


def _filters(actor: Actor, given: dict[str, Any]) -> history.Filters:
    return history.Filters(
        person=subjects.subject_named(actor, given["user"]).id if "user" in given else None,
        agent=members.agent_named(actor, given["agent"]).pk if "agent" in given else None,
        scope=scopes.administered_named(actor, given["scope"]).pk if "scope" in given else None,
        **{name: given[name] for name in ("fact", "action", "start", "end") if name in given},
    )


class History(ComplianceView):
    query = HistoryQuery

    @extend_schema(
        summary="Search the history, newest first", responses=page_of(HistoryEntrySerializer)
    )
    def get(self, request: Request) -> Response:
        reason, with_text = self.filters["reason"], self.filters["with_text"]

        def describe(actor: Actor, events: list[Event]) -> list[dict[str, Any]]:
            entries = reading.read_history(actor, events, reason, with_text=with_text)
            return [entry.row(with_text=with_text) for entry in entries]

        found = history.events(self.actor, _filters(self.actor, self.filters))
        return self.page(HistoryEntrySerializer, found, "-sequence", describe=describe)


class ExportView(ComplianceView):
    def described(self, id: UUID) -> Any:
        return self.show(ExportSerializer, members.one(all_exports(self.actor), pk=id))


class Exports(ExportView):
    query = PageQuery

    @extend_schema(summary="List exports, newest first", responses=page_of(ExportSerializer))
    def get(self, request: Request) -> Response:
        return self.page(ExportSerializer, all_exports(self.actor), "-created_at")

    @extend_schema(
        summary="Start a signed export",
        request=NewExportSerializer,
        responses={201: ExportSerializer},
    )
    def post(self, request: Request) -> Response:
        body = self.body(NewExportSerializer)

        def start() -> UUID:
            filters, reason = _filters(self.actor, body), body["reason"]
            return exports.request_export(
                self.actor, filters, body["format"], reason, with_text=body["with_text"]
            ).pk

        return Response(self.described(self.once(start, ids=str, again=UUID)), 201)


class ExportEntry(ExportView):
    @extend_schema(summary="Follow an export", responses=ExportSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        return Response(self.described(id))

    @extend_schema(summary="Cancel an export, or remove its file", responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        return self.done_once(lambda: exports.remove(self.actor, id))


class ExportFile(ExportView):
    @extend_schema(
        summary="Download an export that is ready",
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, id: UUID) -> FileResponse:
        export, file = exports.download(self.actor, id)
        return FileResponse(file, as_attachment=True, filename=export.filename)


urlpatterns = [
    path("history", History.as_view(), name="history"),
    path("exports", Exports.as_view(), name="exports"),
    path("exports/<uuid:id>", ExportEntry.as_view(), name="export"),
    path("exports/<uuid:id>/download", ExportFile.as_view(), name="export-download"),
]
