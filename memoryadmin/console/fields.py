"""Fields that several of the console's forms use."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from accounts.access import members
from accounts.actor import Actor
from memoryadmin.pages.forms import offer

MAX_NAME = 200
MAX_TOOL_FIELDS = 100


class AgentForm(forms.Form):
    """A form whose `agent` is chosen among the tenant's."""

    def __init__(self, actor: Actor, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        offer(self.fields["agent"], members.agents(actor))


def agent_field(*, required: bool = False, **options: Any) -> forms.ModelChoiceField[Any]:
    options.setdefault("label", _("Agent"))
    return forms.ModelChoiceField(None, required=required, **options)


class LinesField(forms.Field):
    """A list, typed with an item on each line."""

    def __init__(self, *, most: int, longest: int, rows: int = 4, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows, "dir": "auto"}), **options)
        self.most, self.line = most, forms.CharField(max_length=longest)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> Any:
        lines = [line for line in (value or "").splitlines() if line.strip()]
        if len(lines) > self.most:
            raise ValidationError(_("Use at most %(most)d lines."), params={"most": self.most})
        return list(dict.fromkeys(map(self.line.clean, lines)))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.prepare_value(initial).splitlines() != (data or "").splitlines()


class ToolsField(LinesField):
    """An allowlist, typed as a tool and its fields on each line."""

    def __init__(self, **options: Any) -> None:
        help_text = _(
            "A value from one of these may become a fact without the person saying it. "
            "One tool on each line, like “crm: plan, region”."
        )
        super().__init__(
            most=100, longest=4000, rows=3, required=False, help_text=help_text, **options
        )

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            value = [f"{tool}: {', '.join(names)}" for tool, names in value.items() if names]
        return super().prepare_value(value)

    def to_python(self, value: Any) -> dict[str, list[str]]:
        tools: dict[str, list[str]] = {}
        for number, line in enumerate(super().to_python(value), 1):
            # Tools' own names may hold colons.
            tool, _colon, listed = line.rpartition(": " if ": " in line else ":")
            tool, names = tool.strip(), [name.strip() for name in listed.split(",")]
            is_named = all(0 < len(name) <= MAX_NAME for name in (tool, *names))
            if not is_named or len(names) > MAX_TOOL_FIELDS:
                message = _("Write line %(number)d as a tool, a colon and its fields.")
                raise ValidationError(message, params={"number": number})
            tools.setdefault(tool, []).extend(names)
        return tools
