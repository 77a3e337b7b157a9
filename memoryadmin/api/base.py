"""What every API view shares."""

import hashlib
import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import DataError
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_serializer, inline_serializer
from rest_framework import exceptions, serializers
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.actions import idempotency
from accounts.actor import Actor
from accounts.errors import Forbidden, Invalid, NotFound, Stale
from accounts.models import CredentialKind
from audit import chain
from memoryadmin.api.parsing import Query, Strict

Result = TypeVar("Result")
SerializerClass = type[serializers.Serializer[Any]]

MAX_PATH_NAME = 200


class PageQuery(Query):
    cursor = serializers.CharField(required=False, max_length=200)
    limit = serializers.IntegerField(default=100, min_value=1, max_value=500)


@cache
def page_of(serializer: SerializerClass) -> Any:
    """The schema of a list of these."""
    fields = {"results": serializer(many=True), "next": serializers.URLField(allow_null=True)}
    page = inline_serializer(f"{serializer.__name__.removesuffix('Serializer')}Page", fields)
    return extend_schema_serializer(many=False)(type(page))


class ApiView(APIView):
    kinds: tuple[CredentialKind, ...]  # The credentials that may call it.
    query: type[Query] = Query  # What a GET's query string may hold.
    actor: Actor
    filters: dict[str, Any]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.admit(request.auth)
        if any("\0" in str(name) or len(str(name)) > MAX_PATH_NAME for name in kwargs.values()):
            raise Invalid("path", f"A name has at most {MAX_PATH_NAME} characters, and no NUL.")
        for name, values in request.query_params.lists():
            if len(values) > 1:
                raise Invalid(name, "Give this filter once.")
        query = self.query if request.method in ("GET", "HEAD") else Query
        if request.query_params or query is not Query:
            self.filters = _validated(query, request.query_params.dict())

    def admit(self, actor: Any) -> None:
        self.actor = actor
        if actor.credential.kind not in self.kinds:
            wanted = " or ".join(str(kind.label).lower() for kind in self.kinds)
            raise Forbidden(f"This route takes another kind of credential: {wanted}.")

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response["Cache-Control"] = "no-store"
        return super().finalize_response(request, response, *args, **kwargs)

    def body(self, serializer: type[Strict]) -> dict[str, Any]:
        return _validated(serializer, self.request.data)

    def show(self, serializer: SerializerClass, value: Any, *, many: bool = False) -> Any:
        show = serializer(context={"actor": self.actor, "request": self.request}).to_representation
        return [show(item) for item in value] if many else show(value)

    def page(
        self,
        serializer: SerializerClass,
        rows: QuerySet[Any],
        ordering: str = "created_at",
        describe: Callable[[Actor, Any], Any] = lambda actor, rows: rows,
    ) -> Response:
        """One page of the rows. `describe` adds to them all at once, before they are shown."""
        pages = CursorPagination()
        pages.ordering, pages.page_size = ordering, self.filters["limit"]
        try:
            found = pages.paginate_queryset(rows, self.request)
        except (exceptions.NotFound, DataError, OverflowError, ValidationError, ValueError):
            raise Invalid("cursor", "Follow the `next` link as it was given.") from None
        results = self.show(serializer, describe(self.actor, found), many=True)
        return Response({"results": results, "next": pages.get_next_link()})

    def once(
        self,
        perform: Callable[[], Result],
        *,
        again: Callable[[Any], Result],
        ids: Callable[[Result], Any] = lambda result: {},
        in_batches: bool = False,
    ) -> Result:
        """Perform a write, unless its Idempotency-Key shows that it already has been."""
        key = self.request.headers.get("Idempotency-Key")
        if not key:
            return perform()
        request = json.dumps(
            [self.request.method, self.request.path, self.request.data], sort_keys=True
        )
        return idempotency.once(
            self.actor, key, request, perform=perform, ids=ids, again=again, in_batches=in_batches
        )

    def done_once(self, perform: Callable[[], object]) -> Response:
        """`once`, for a write that answers with no body."""
        self.once(perform, again=lambda ids: None)
        return Response(status=204)

    @property
    def if_match(self) -> str | None:
        tag = self.request.headers.get("If-Match", "*").strip()
        return None if tag == "*" else tag.removeprefix("W/").strip('"')

    @property
    def expected_version(self) -> int | None:
        """If-Match, where the ETag is a version."""
        if (tag := self.if_match) is None:
            return None
        if not (tag.isascii() and tag.isdigit() and len(tag) < 10):
            raise Stale("If-Match is not an ETag that this resource has had.")
        return int(tag)


class AgentView(ApiView):
    kinds = (CredentialKind.USER, CredentialKind.AGENT)


class AppView(ApiView):
    kinds = (CredentialKind.APP,)


class ComplianceView(ApiView):
    kinds = (CredentialKind.COMPLIANCE,)


class SettingsView(AppView):
    """Something that an app reads with GET and sets with PUT. Its ETag is a digest of it."""

    def read(self, **path: str) -> Mapping[str, Any]:
        raise NotImplementedError

    def shown(self, status: int = 200) -> Response:
        data = self.read(**self.kwargs)
        return Response(data, status=status, headers={"ETag": f'"{_digest(data)}"'})

    def written(self, write: Callable[[], bool]) -> Response:
        """Run a write, which says whether it created the thing."""

        def checked() -> bool:
            with chain.writing(self.actor):
                self.require_match()
                return write()

        return self.shown(201 if self.once(checked, ids=bool, again=bool) else 200)

    def require_match(self) -> None:
        if self.if_match and self.if_match != self._current_tag():
            raise Stale("This changed after you read it. Read it again first.")

    def _current_tag(self) -> str:
        self.actor.tenant.refresh_from_db()
        try:
            return _digest(self.read(**self.kwargs))
        except NotFound:
            return ""


def _validated(serializer: type[Strict], data: Any) -> dict[str, Any]:
    return serializer().run_validation(data)


def _digest(data: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]
