"""What the OpenAPI schema cannot learn from the views' decorators by itself."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import Direction, OpenApiParameter
from rest_framework import serializers

from accounts.models import CredentialKind
from memoryadmin.api.parsing import Query, Strict

SCHEMES = {
    CredentialKind.APP: ("appKey", "The tenant's backend. Never give it to a model."),
    CredentialKind.USER: ("userToken", "One agent acting for one person."),
    CredentialKind.AGENT: ("agentKey", "A background job, with shared scopes only."),
    CredentialKind.COMPLIANCE: ("complianceKey", "A script, acting as the staff who made it."),
}
# These are POSTs that an Idempotency-Key does nothing for.
REPEATABLE = {"recall", "gate", "context", "conversation-search", "run-search", "token-exchanges"}
# These are GETs that have an answer only in some states.
TIMELY = {"requests/{id}/bundle", "requests/{id}/shared-facts", "exports/{id}/download"}
# Where a write honours If-Match.
CONDITIONAL = {
    "POST": {"facts", "procedures", "proposals/{id}/decision"},
    "PATCH": {"facts/{id}", "procedures/{id}"},
    "DELETE": {"facts/{id}", "procedures/{id}"},
    "PUT": {
        *("agents/{name}", "scopes/{name}", "policy", "provider"),
        *("conversations/{id}", "conversations/{id}/summary"),
    },
}
IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    location=OpenApiParameter.HEADER,
    description="Send the same key with a retry, and the write is carried out once.",
)
IF_MATCH = OpenApiParameter(
    "If-Match",
    location=OpenApiParameter.HEADER,
    description="The ETag that you read. If it is no longer current, the answer is 412.",
)
ETAG = OpenApiParameter(
    "ETag", location=OpenApiParameter.HEADER, response=[200, 201], description="For If-Match."
)
PROBLEMS = {
    400: "A field, filter or name is unknown or malformed. `errors` says which.",
    401: "The credential is missing, unknown, expired or revoked.",
    403: "This credential may not do this.",
    404: "It does not exist, or the caller may not see it.",
    409: "The state of things does not allow it, or the Idempotency-Key was for another request.",
    412: "It changed after it was read.",
    413: "The body is too large.",
    415: "The body is not `application/json`.",
    429: "Too many requests. Wait for Retry-After.",
    503: "The database, or an OpenID provider, cannot be reached. Wait for Retry-After.",
}


class FieldErrorSerializer(serializers.Serializer[Any]):
    field = serializers.CharField()
    message = serializers.CharField()


class ProblemSerializer(serializers.Serializer[Any]):
    """An error, as RFC 9457 describes."""

    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    detail = serializers.CharField()
    errors = FieldErrorSerializer(many=True, required=False)  # type: ignore[assignment]


class Schema(AutoSchema):
    view: Any

    @property
    def route(self) -> str:
        return self.path.removeprefix("/api/v1/")

    @property
    def is_conditional(self) -> bool:
        return self.route in CONDITIONAL.get(self.method, ())

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if not (operation := super().get_operation(*args, **kwargs)):
            return None
        problem = self.resolve_serializer(ProblemSerializer(), "response").ref
        for status in self._problem_statuses(has_body="requestBody" in operation):
            operation["responses"][str(status)] = {
                "description": PROBLEMS[status],
                "content": {"application/problem+json": {"schema": problem}},
            }
        for parameter in operation.get("parameters", ()):
            parameter["schema"].pop("nullable", None)  # An address has no null.
        return operation

    def get_operation_id(self) -> str:
        words = [word.replace("-", "_") for word in self._tokenize_path()]
        lists = self.method == "GET" and not self.route.endswith("}") and self.route.endswith("s")
        return "_".join([*words, "list" if lists else self.method_mapping[self.method.lower()]])

    def get_description(self) -> str:  # type: ignore[override]
        return ""  # Views' docstrings are written for those who maintain them.

    def get_auth(self) -> list[dict[str, Any]]:
        registered = super().get_auth()
        return [{SCHEMES[kind][0]: []} for kind in self.view.kinds] or registered

    def get_override_parameters(self) -> list[Any]:
        if self.method == "GET":
            has_etag = self.route in CONDITIONAL["PUT"] | CONDITIONAL["PATCH"]
            filters = [] if self.view.query is Query else [self.view.query]
            return [*filters, *([ETAG] if has_etag else [])]
        parameters = [] if self.route in REPEATABLE else [IDEMPOTENCY_KEY]
        return [*parameters, *([IF_MATCH] if self.is_conditional else [])]

    def _problem_statuses(self, *, has_body: bool) -> list[int]:
        applies = {
            409: self.method != "GET" or self.route in TIMELY,
            412: self.is_conditional,
            413: has_body,
            415: has_body,
        }
        return [status for status in PROBLEMS if applies.get(status, True)]

    def _map_basic_serializer(self, serializer: Any, direction: Direction) -> dict[str, Any]:
        schema: dict[str, Any] = super()._map_basic_serializer(serializer, direction)
        shape = serializer if isinstance(serializer, type) else type(serializer)
        if not shape.__doc__:
            schema.pop("description", None)  # It was inherited.
        if issubclass(shape, Strict) and direction == "request":
            schema["additionalProperties"] = False
        elif issubclass(shape, Strict):  # Settings, which are read in full and written in part.
            schema["required"] = sorted(schema["properties"])
            for field in schema["properties"].values():
                field.pop("nullable", None)
        return schema


class BearerSchemes(OpenApiAuthenticationExtension):
    target_class = "memoryadmin.api.authentication.BearerAuthentication"
    name = [name for name, _ in SCHEMES.values()]

    def get_security_definition(self, auto_schema: AutoSchema) -> list[dict[str, str]]:
        return [
            {"type": "http", "scheme": "bearer", "description": description}
            for _, description in SCHEMES.values()
        ]
