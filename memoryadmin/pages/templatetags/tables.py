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

_COLUMNS = "table_columns"  # In the render context: each label so far, with its cell's CSS class.


@register.simple_block_tag(takes_context=True)
def table(context: template.Context, content: SafeString, caption: str) -> SafeString:
    columns = context.render_context.get(_COLUMNS, {})
    context.render_context[_COLUMNS] = {}
    values = {"caption": caption, "columns": columns.items(), "rows": content}
    return render_to_string("components/table.html", values)


@register.simple_block_tag(takes_context=True)
def cell(context: template.Context, content: SafeString, label: str, css: str = "") -> SafeString:
    """The first cell is its row's heading. An empty one, or one of `actions`, shows no label."""
    columns: Any = context.render_context.setdefault(_COLUMNS, {})
    columns.setdefault(str(label), css)
    attributes = {"class": css or None}
    if str(label) == next(iter(columns)):
        return format_html('<th scope="row"{}>{}</th>', flatatt(attributes), content)
    if content and css != "actions":
        attributes["data-label"] = label
    return format_html("<td{}>{}</td>", flatatt(attributes), content)
