"""A scope's facts as Markdown, and Markdown's words as plain text. Each undoes the other."""

import re
from collections.abc import Iterable, Iterator

from facts.models import Fact

# These headings are read back, so they are not translated.
ORDERS = "Standing orders"
PROCEDURE = "Procedure"

_CODE = r"(?P<code>``.{1,500}?``|`[^`]*`)"
_MARKUP = re.compile(
    rf"{_CODE}|\\(?P<escaped>[!-/:-@\[-`{{-~])"
    r"|(?<![\w/*])\*\*(?P<bold>[^\s*/](?:[^*]{0,300}[^\s*/])?)\*\*(?![/*])"
    r"|(?<![^\s(])\*(?P<stressed>[^\W\d_](?:[^*`]{0,300}[^\s*/])?)\*(?![\w/*]|\.\w)"
    r"|~~[^\s~][^~]{0,300}~~|\[!\[[^\[\]]{0,300}\]\([^()\s]*\)\]\([^()\s]*\)"  # A badge.
    r"|!?\[(?P<label>[^\[\]]{0,300})(?<!\\)\]\((?P<address>[^()\s]{1,500})\)"
)
_SPECIAL = re.compile(
    rf"^(?:[#>+*~\[_-]|`(?=``))|{_CODE}|\\(?=[!-/:-@\[-`{{-~])|<(?=[\w/!?])"
    r"|\*(?=\*[^\s*/])|(?<![^\s(])\*(?=[^\W\d_])|~(?=~)|\](?=\()"
)


def plain(text: str) -> str:
    """Without emphasis, links, escapes and struck words. Code, globs and underscores stay."""

    def unmarked(match: re.Match[str]) -> str:
        if inner := match["bold"] or match["stressed"]:
            return plain(inner)
        if address := match["address"]:
            label = plain(match["label"])
            is_needless = address.startswith("#") or address.endswith(label.strip("`"))
            return label if is_needless else f"{label} ({address})"
        return match["code"] or match["escaped"] or ""

    return " ".join(_MARKUP.sub(unmarked, text).split())


def write(title: str, facts: Iterable[Fact]) -> str:
    """Facts as a list, then standing orders, then each procedure."""
    facts = list(facts)
    blocks = [f"# {_escaped(title)}", _bullets(f.text for f in facts if not f.is_instruction)]
    if orders := _bullets(f.text for f in facts if f.standing_order and not f.is_procedure):
        blocks += [f"## {ORDERS}", orders]
    for fact in facts:
        if fact.is_procedure:
            blocks += _procedure(fact)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _procedure(fact: Fact) -> Iterator[str]:
    yield f"## {PROCEDURE}: {_escaped(fact.text)}"
    yield "\n".join(f"{n}. {_escaped(step)}" for n, step in enumerate(fact.steps, 1))
    if fact.pitfalls:
        yield from ("Pitfalls:", _bullets(fact.pitfalls))


def _bullets(texts: Iterable[str]) -> str:
    return "\n".join(f"- {_escaped(text)}" for text in texts)


def _escaped(text: str) -> str:
    """So that a fact cannot become a heading, a link, an image or HTML."""
    text = _SPECIAL.sub(lambda match: match["code"] or f"\\{match[0]}", text)
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)
