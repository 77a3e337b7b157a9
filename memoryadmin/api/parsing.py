"""Reading requests strictly: a misspelt field is an error, never a silent default."""

from collections.abc import Iterable, Mapping
from typing import IO, Any

from rest_framework import exceptions, serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.renderers import BaseRenderer

from accounts.nesting import MAX_DEPTH, is_too_deep


class BoundedJSONParser(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None
    ) -> Any:
        too_deep = exceptions.ParseError(f"The body is nested more than {MAX_DEPTH} deep.")
        try:
            data = super().parse(stream)
        except RecursionError:
            raise too_deep from None
        if is_too_deep(data):
            raise too_deep
        return data


class AlwaysJSON(DefaultContentNegotiation):
    def select_renderer(
        self, request: Any, renderers: Iterable[BaseRenderer], format_suffix: Any = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class Strict(serializers.Serializer[Any]):
    """Input with no unknown field, and no value of another JSON type. Null means left out."""

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        fields = super().get_fields()
        for field in fields.values():
            field.allow_null = not field.required
        return fields

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            errors = {str(key): self._complaint(key, value) for key, value in data.items()}
            if errors := {key: complaint for key, complaint in errors.items() if complaint}:
                raise serializers.ValidationError(errors)
            data = {key: value for key, value in data.items() if value is not None}
        return super().to_internal_value(data)

    def _complaint(self, key: str, value: Any) -> str:
        if key not in self.fields:
            return f"Unknown field. The fields are: {', '.join(self.fields) or 'none'}."
        return "" if value is None else self.wrong_type(self.fields[key], value)

    def wrong_type(self, field: Any, value: Any) -> str:
        for kinds, json_type, name in _JSON_TYPES:
            if isinstance(field, kinds) and type(value) is not json_type:
                return f"Must be {name}."
        if isinstance(field, serializers.ListField | serializers.DictField):
            items = value.values() if isinstance(value, dict) else value
            return next(filter(None, (self.wrong_type(field.child, item) for item in items)), "")
        return ""


class Query(Strict):
    """A query string, where every value is text."""

    def wrong_type(self, field: Any, value: Any) -> str:
        return ""


_JSON_TYPES: tuple[tuple[Any, type, str], ...] = (
    (serializers.BooleanField, bool, "true or false"),
    (serializers.IntegerField, int, "a whole number"),
    (serializers.ListField, list, "a list"),
    (serializers.DictField, dict, "an object"),
    (
        (
            serializers.CharField,
            serializers.ChoiceField,
            serializers.UUIDField,
            serializers.DateTimeField,
        ),
        str,
        "a string",
    ),
)


def locale_field(help_text: str) -> serializers.RegexField:
    """Any language tag is taken, so that an app can pass on its user's without a list of ours."""
    return serializers.RegexField(
        r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8}){0,3}$",
        required=False,
        help_text=f"{help_text} One that has no translation is ignored.",
        error_messages={"invalid": "Give a language tag, such as de or fr-CA."},
    )


def name_field(max_length: int = 200, **options: Any) -> serializers.CharField:
    """A name or id that the caller chose. It is compared exactly, so it is never trimmed."""
    return serializers.CharField(max_length=max_length, trim_whitespace=False, **options)
