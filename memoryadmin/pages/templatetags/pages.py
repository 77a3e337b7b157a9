"""The tags and filters behind the shared components. All of them escape the text they get."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta
from difflib import SequenceMatcher
from typing import Any, Literal

from django import template
from django.contrib.messages.storage.base import Message
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince, timeuntil
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, npgettext_lazy

from facts.models import Fact, Proposal
from memoryadmin.pages import shown
from memoryadmin.pages.doors import SHOWN_TO

register = template.Library()

# Chinese and Japanese put no spaces between words, so they are compared by character.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])+|.", re.DOTALL)

# Drawn as nothing, although Unicode files them as letters, marks or symbols.
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    r"\U000e0000-\U000e0fff]"
)
_UNPRINTED_CATEGORIES = {"Cc", "Cf", "Co", "Cs", "Zl", "Zp"}

# Django's own are in the wrong case for German: "vor 3 Tage", where it must be "Tagen".
_UNITS = {
    "year": npgettext_lazy("with ago or in", "%(num)d year", "%(num)d years", "num"),
    "month": npgettext_lazy("with ago or in", "%(num)d month", "%(num)d months", "num"),
    "week": npgettext_lazy("with ago or in", "%(num)d week", "%(num)d weeks", "num"),
    "day": npgettext_lazy("with ago or in", "%(num)d day", "%(num)d days", "num"),
    "hour": npgettext_lazy("with ago or in", "%(num)d hour", "%(num)d hours", "num"),
    "minute": npgettext_lazy("with ago or in", "%(num)d minute", "%(num)d minutes", "num"),
}


@register.simple_tag
def icon(name: str) -> SafeString:
    """A decorative icon from templates/icons."""
    return render_to_string(f"icons/{name}.svg")


@register.inclusion_tag("components/nav_link.html", takes_context=True)
def nav_link(
    context: template.Context,
    view: str,
    label: str,
    *,
    icon: str = "",
    count: int = 0,
    exact: bool = False,
    also: str = "",
) -> dict[str, Any]:
    """A link that is current on its page, below it unless `exact`, and on the views in `also`."""
    request, url = context["request"], reverse(view)
    here = request.path == url
    below = not exact and request.path.startswith(url.rstrip("/") + "/")
    named = request.resolver_match.view_name in also.split()
    current = "page" if here else "true" if below or named else ""
    return {"url": url, "label": label, "icon_name": icon, "count": count, "current": current}


@register.filter
def undo_url(message: Message) -> str:
    """Where a message's Undo button posts: the URL in its extra tag `undo:URL`."""
    tag, _colon, url = (message.extra_tags or "").partition(":")
    return url if tag == "undo" else ""


@register.simple_tag(takes_context=True)
def download_url(context: template.Context, view: str) -> str:
    """An address that stays with this page's tenant and person, as its forms do."""
    return reverse(view, query={SHOWN_TO: context["request"].actor.person.pk})


@register.filter
def ticket(row: Fact | Proposal) -> str:
    """The value by which a form names a row, at the version that the page shows."""
    return shown.tickets([row])


@register.simple_tag
def shown_values(**values: object) -> SafeString:
    return format_html('<input type="hidden" name="shown" value="{}">', shown.sign(values))


@register.simple_tag
def when(
    moment: datetime | None, style: Literal["date", "datetime", "relative"] = "date"
) -> SafeString:
    """A <time> element in the current time zone, or nothing when there is no moment."""
    if not moment:
        return SafeString()
    try:
        local = timezone.localtime(moment)
    except OverflowError:  # The end of the year 9999, east of UTC.
        local = moment
    # Translators: these are Django date formats.
    formats = {"date": _("j M Y"), "datetime": _("j M Y, H:i")}
    return format_html(
        '<time datetime="{}" title="{} {}">{}</time>',
        local.isoformat(timespec="seconds"),
        date_format(local, formats["datetime"]),
        local.tzname(),
        _relative(local) if style == "relative" else date_format(local, formats[style]),
    )


def _relative(moment: datetime) -> str:
    now = timezone.now()
    if abs(now - moment) < timedelta(minutes=1):
        return _("just now")
    if moment < now:
        span = timesince(moment, now, time_strings=_UNITS, depth=1)
        return _("%(span)s ago") % {"span": span}
    # What was set to fourteen days a moment ago is not yet one week away.
    ahead = moment - now
    if timedelta(days=1) <= ahead < timedelta(days=30):
        days = round(ahead / timedelta(days=1))
        return ngettext("in %(days)d day", "in %(days)d days", days) % {"days": days}
    span = timeuntil(moment, now, time_strings=_UNITS, depth=1)
    return _("in %(span)s") % {"span": span}


@register.filter
def lines(texts: Iterable[str]) -> str:
    """A list as one text, for `diff`."""
    return "\n".join(texts)


@register.filter
def beside(own: list[str], other: list[str] | None) -> list[tuple[str, bool]]:
    """Each line, and whether the other list lacks it or has it out of order."""
    if not isinstance(other, list):
        return [(line, False) for line in own]
    # Compared in one order whichever side is shown, so that both mark the same moved lines.
    first, second = sorted([own, other])
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    starts = [(block.a if own == first else block.b, block.size) for block in blocks]
    common = {at for start, size in starts for at in range(start, start + size)}
    return [(line, at not in common) for at, line in enumerate(own)]


@register.filter
def reveal(text: str) -> SafeString:
    """The text, with each invisible character shown as its code point."""
    return mark_safe(
        "".join(
            f'<mark class="hidden-character">U+{ord(character):04X}</mark>'
            if _is_invisible(character)
            else escape(character)
            for character in text
        )
    )


def _is_invisible(character: str) -> bool:
    if character in "\t\r\n":
        return False
    return unicodedata.category(character) in _UNPRINTED_CATEGORIES or bool(_BLANK.match(character))


@register.simple_tag
def diff(old: str, new: str, side: Literal["both", "old", "new"] = "both") -> SafeString:
    """What changed, word by word: as one text, or as either side of a comparison."""
    before, after = _WORD.findall(old or ""), _WORD.findall(new or "")
    # As junk, a lone space does not count as common ground and cut a changed phrase in two.
    matcher = SequenceMatcher(str.isspace, before, after, autojunk=False)
    parts = []
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        removed, added = "".join(before[old_start:old_end]), "".join(after[new_start:new_end])
        if change == "equal":
            parts.append(reveal(added))
            continue
        if removed and side != "new":
            parts.append(_changed("del", _("removed:"), removed))
        if added and side != "old":
            parts.append(_changed("ins", _("added:"), added))
    return format_html('<span class="diff" dir="auto">{}</span>', mark_safe("".join(parts)))


def _changed(element: str, spoken: str, text: str) -> SafeString:
    # Most screen readers say nothing for <del> and <ins>.
    return format_html(
        '<{0}><span class="visually-hidden"> {1} </span>{2}</{0}>', element, spoken, reveal(text)
    )
