"""Words such as "next month", which stop being true as time passes."""

import re
from datetime import timedelta

from sentences.normalise import fold

_DAYS = {"day": 1, "weekend": 7, "week": 7, "month": 31, "quarter": 92, "year": 366}
_DAYS |= dict.fromkeys(("monday", "tuesday", "wednesday", "thursday", "friday"), 7)
_DAYS |= dict.fromkeys(("saturday", "sunday"), 7)
_DAYS |= dict.fromkeys(("spring", "summer", "autumn", "fall", "winter", "term", "semester"), 183)
_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_COUNTS |= {"ten": 10, "a couple of": 2, "couple of": 2, "a few": 3, "few": 3}
_UNIT, _COUNT = "|".join(_DAYS), "|".join([r"\d{1,2}", *_COUNTS])

_ENGLISH = re.compile(
    rf"\b(?:(?P<which>this|next|last|until|till) (?P<unit>{_UNIT})"
    rf"|(?<!once )(?<!times )(?:in|for the next|for another) (?P<count>{_COUNT}) (?P<of>{_UNIT})s?"
    rf"|(?:{_COUNT}) (?P<ago>{_UNIT})s? ago)\b(?! of\b)"
)
_PAST = re.compile(
    rf"^(?:yesterday|last (?:{_UNIT})|(?:{_COUNT}) (?:{_UNIT})s? ago),? "
    r"|(?<!\bsince)(?<!\buntil)(?<!\btill)(?<!\bfrom)(?<!\bof)(?<!\bthe)(?<!\bmy)(?<!\bwas)"
    rf"(?: about| only| just)? (?:yesterday|last (?:{_UNIT})|(?:{_COUNT}) (?:{_UNIT})s? ago)$",
    re.IGNORECASE,
)
_NEAR = (
    r"(?:(?:nachst|dies|kommend)e[nmrs]? {}|(?:proxim[oa]|est[ae]) {}|{} (?:que viene|proxim[oa]))"
)
_FRENCH = r"(?:{0} prochaine?|(?:ce|cette) {0})"


def _abroad(german: str, spanish: str, french: str, others: str) -> str:
    return rf"\b(?:{_NEAR.format(german, spanish, spanish)}|{_FRENCH.format(french)})\b|{others}"


# They match folded text, so have no accents.
_FIXED = [
    (
        r"\b(?:today|tonight|tomorrow|yesterday|this (?:morning|afternoon|evening)|heute|gestern"
        r"|(?<!jeden )(?<!am )morgen|hoy|ayer|(?<!la )(?<!cada )manana|hoje|amanha|aujourd'hui"
        r"|demain|ce soir|oggi|domani)\b|今天|明天|今日|明日",
        0,
    ),
    (_abroad("woche", "semana", "semaine", "[来今]週|下周|这周"), 14),
    (_abroad("monat", "mes", "mois", "[来今]月|[下这]个月"), 62),
    (_abroad("jahr", "ano", "(?:annee|an)", "[来今明]年"), 366),
    (r"\b(?:for now|for the time being|temporarily|this time)\b", 31),
]


def without_past_date(text: str) -> str:
    """A move "last month" lasts, though those words do not. They go where they are an aside."""
    return _PAST.sub("", text)


def lifetime(text: str) -> timedelta | None:
    """How long the text can stay true: zero if it is about a day or so, None if undated."""
    folded = fold(text)
    days = [count for pattern, count in _FIXED if re.search(pattern, folded)]
    for found in _ENGLISH.finditer(folded):
        if count := found["count"]:
            days.append((_COUNTS.get(count) or int(count)) * _DAYS[found["of"]])
        elif not re.search(r"\b(?:the|my|our|every) $", folded[: found.start()]):
            unit = _DAYS[found["unit"] or found["ago"]]
            days.append(min(unit * (2 if found["which"] == "next" else 1), _DAYS["year"]))
    return timedelta(days=min(days)) if days else None


def is_date(text: str) -> bool:
    """Whether the text is a relative date and nothing else."""
    folded = fold(text).strip(", ")
    return any(re.fullmatch(pattern, folded) for pattern in (_ENGLISH.pattern, *dict(_FIXED)))
