"""Whether a fact rules something out, as "Avoids peanuts." does."""

import re

from sentences.normalise import fold

# It matches folded text, so has no accents.
_RULES_OUT = re.compile(
    r"\b(?:avoid\w*|allerg\w*|alerg\w*|intoleran\w*|never|no|not|cannot|\w+n't|dont|cant|without"
    r"|only|must|needs?|requires?|\w+-free|vegan\w*|vegetari\w*|pesc[ae]tarian|halal|kosher|teetotal\w*"
    r"|c[o]?eliac|kein\w*|nicht|nie|ohne|\w*meidet?|evit\w+|nunca|sin|nao|sem|pas|jamais|sans"
    r"|non|senza|geen|niet|не|нельзя|аллерги\w+)\b|不|过敏|過敏|ない|ません|アレルキ|アレルギ"
)


def is_constraint(text: str) -> bool:
    return bool(_RULES_OUT.search(fold(text)))
