"""A table whose columns are each named once, in their cell.

    {% table _("Agents") %}
      {% for agent in page %}
        <tr>
          {% cell _("Agent") %}{{ agent }}{% endcell %}
          {% cell _("Keys") "number" %}{{ agent.key_count }}{% endcell %}
        </tr>
      {% endfor %}
    {% endtable %}

A cell's label becomes its column's heading, and is shown beside the value on a phone.
"""

from typing import Any

from django import template
from django.forms.utils import flatatt
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()

_COLUMNS = "table_columns"


@register.simple_block_tag(takes_context=True)
def table(context: template.Context, content: SafeString, caption: str) -> SafeString:
    values = {"caption": caption, "columns": _columns(context).items(), "rows": content}
    del context.render_context[_COLUMNS]
    return render_to_string("components/table.html", values)


@register.simple_block_tag(takes_context=True)
def cell(context: template.Context, content: SafeString, label: str, css: str = "") -> SafeString:
    """The first cell is its row's heading. An empty one, or one of `actions`, shows no label."""
    columns = _columns(context)
    columns.setdefault(str(label), css)
    attributes = {"class": css or None}
    if str(label) == next(iter(columns)):
        return format_html('<th scope="row"{}>{}</th>', flatatt(attributes), content)
    if content and css != "actions":
        attributes["data-label"] = label
    return format_html("<td{}>{}</td>", flatatt(attributes), content)


def _columns(context: Any) -> dict[str, str]:
    """The label and CSS class of each column that this table's cells have named so far."""
    return context.render_context.setdefault(_COLUMNS, {})
