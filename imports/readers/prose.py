"""Text with no columns: a list of memories, or a Markdown file of rules such as AGENTS.md.

An item under “Never:” or “## Frontend” means something else without those words, so it keeps them.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from django.utils.translation import gettext as _
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.tree import SyntaxTreeNode as Node

from facts.gate.reading import MAX_TEXT
from imports import dates, markdown, splitting
from imports.outcomes import RowOutcome
from imports.readers import remarks
from imports.records import MAX_ROWS, BadFile, Record
from oversight.models.imports import RowResult

WRAPPED_FROM = 55  # A shorter line was ended on purpose.
LONGEST_LABEL = 8  # In words.
LONGEST_PARENT = 120  # An item that is longer would leave no room for those under it.

_BLOCKS = MarkdownIt("js-default").disable(["code", "reference", "inline"])
_LISTS = ("bullet_list", "ordered_list")
_SHELLS = {"sh", "bash", "zsh", "shell", "console", "powershell"}
_TEXTS = {"", "text", "txt", "plaintext", "markdown", "md"}

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?:[\w-]+:.*\n(?:[ \t-].*\n)*?)+---[ \t]*$", re.MULTILINE)
_GLOBS = re.compile(r"^(?:globs|paths|applyTo):(.*(?:\n *- .*)*)", re.MULTILINE)
_UNSEEN = re.compile(
    r"^[ \t]*(?:<!--(?s:.*?)(?:-->|\Z)|(?:</?[\w-]+(?: \w+=[^<>\n]*)?>[ \t]*)+$"
    r"|> ?\[![A-Z]+\][ \t]*$"  # GitHub's mark on a quotation.
    r"|(?:[-*+]|\d+\.) \[[^\]\n]*\]\(#[^)\n]*\)[ \t]*$)",  # A line of a table of contents.
    re.MULTILINE,
)
_SUMMARY = re.compile(r"^[ \t]*(?:<details>)?<summary>(.*)</summary>[ \t]*$", re.MULTILINE)
# An ornament at the start of a heading. Marks that say yes or no are not among these.
_ORNAMENT = re.compile(
    r"^(?:(?![✅✓✔❌✗✘⛔🚫🛑👍👎])[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f? ?)+"
)
_BULLET = re.compile(r"^([ \t]*)[•◦▪‣·–—][ \t]+", re.MULTILINE)
_BOLD_LINE = re.compile(r"(\*\*?|__)([^*_.]{1,60})\1:?")
_ENDS_SENTENCE = re.compile(r"[.!?:。！？][\"'”)*]*$")
_TICK_BOX = re.compile(r"\[[ xX]\] ")
_DATED = re.compile(
    r"(?:\[(?P<bracketed>[^\]]{1,40})\](?!\()|\((?P<round>[^)]{6,30})\))[ \t.:–—-]*"
    r"|(?P<bare>\d[\d/.-]{5,9}(?:[ T]\d\d:\d\d(?::\d\d)?Z?)?|\w+ \w+,? \d{4})(?:[:,]| [–—|-]|\t)\s*"
)
_NO_DATE = re.compile(r"(?i).*\b(?:date|undated|unknown|n/a|not available|\d{4})\b.*|stated")
_POINTS_AHEAD = re.compile(r"(?i)\b(?:the following|as follows|these|below)\b")
_HOW_TO = re.compile(r"(?i)procedure: |how to |to \w|\w+ing (?:an?|new) |.*\bsteps\b")
_COMPOUND = re.compile(r"(?m)(?:\{|\bdo|\bthen)[ \t]*$|<<")
_PITFALLS = re.compile(r"(?i)pitfalls:?")
# A heading of these words alone says nothing about what is under it.
_GENERIC = re.compile(
    r"(?i)(?:(?:about|agents?|ai|and|background|basic|brief|chatgpt|claude|context"
    r"|conventions?|core|details|facts?|follow|for|general|guidelines?|history|important|info"
    r"|information|instructions?|key|list|md|me|memor(?:y|ies)|mind|misc|model|my|notes?|of|other"
    r"|overview|personal|please|preferences|profile|project|recent|repository|rules?|saved|set"
    r"|stored|summary|text|the|these|top|user|work|you|your|assistant|earlier|long|months|response"
    r"|term|identity|career|projects|principles|contents|table)"
    r"\b\W*)*"
)

Headings = tuple[str, ...]


def read_list(text: str) -> Iterator[Record]:
    """Memories, one to a line or in paragraphs, as ChatGPT and Claude write them out."""
    blocks = _parse(_without_front_matter(text)[0])
    fenced = [
        row
        for block in blocks
        if block.type == "fence" and block.info.strip() in _TEXTS
        for row in _walk(_parse("\n" * _line(block) + block.content), ())
    ]
    rows = list(_walk([b for b in blocks if b.type != "fence" or b.info.strip() not in _TEXTS], ()))
    if fenced and len(fenced) >= sum(bool(_DATED.match(_own_text(row))) for row in rows) * 2:
        # An assistant puts the list in a block, and its own remarks around it.
        rows = [_skipped(row, "outside_the_list") for row in rows]
    is_answer = not fenced and remarks.speaks_to_the_person(text)
    for row in sorted([*fenced, *rows], key=lambda row: row.number):
        for part in _marking(splitting.parts_of(_dated(row)), remarks.why_no_memory):
            yield _in_first_person(part) if is_answer and not part.obstacle else part


def read_rules(text: str) -> Iterator[Record]:
    """A rule for each item, table row and command. Only what is too long is split."""
    text, files = _without_front_matter(text)
    rows = _walk(_parse(text), (f"In {files}",) if files else ())
    for row in _marking(rows, remarks.why_no_rule):
        assert row.fields is not None
        yield from splitting.parts_of(row) if len(row.fields["text"]) > MAX_TEXT else [row]


def under(heading: str, text: str) -> str:
    is_named = text.casefold().startswith(f"{heading.casefold()} ")
    return f"{heading}: {text}" if heading and not is_named else text


def _marking(rows: Iterable[Record], why_not: Callable[[str], str | None]) -> Iterator[Record]:
    for row in rows:
        code = None if row.obstacle else why_not(_own_text(row))
        yield _skipped(row, code) if code else row


def _in_first_person(row: Record) -> Record:
    assert row.fields is not None
    return replace(row, fields=row.fields | {"text": remarks.in_first_person(row.fields["text"])})


def _without_front_matter(text: str) -> tuple[str, str]:
    """The text with its lines where they were, and the files that its rules are limited to."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > 3 * MAX_ROWS:
        raise BadFile(_("The file has more than %(most)d rows. Split it."), most=MAX_ROWS)
    if not (front := _FRONT_MATTER.match(text[:2000])):
        return text, ""
    globs = None if "alwaysApply: true" in front[0] else _GLOBS.search(front[0])
    patterns = re.findall(r"(?:\{[^}]*\}|[^\s,\"'\[\]])+", globs[1]) if globs else []
    files = ", ".join(f"`{each}`" for each in patterns if each.strip("-*/"))
    return _blank(front) + text[front.end() :], files


def _blank(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _parse(text: str) -> list[Node]:
    text = _UNSEEN.sub(_blank, _SUMMARY.sub(r"\1:", text))
    return Node(_BLOCKS.parse(_BULLET.sub(r"\1- ", text))).children


def _ends_the_item(state: StateBlock, number: int, _end: int, is_asking: bool) -> bool:
    """In Markdown, “Never:” straight under a list continues its last item. Nobody means that."""
    if not is_asking or state.sCount[number] >= state.blkIndent:
        return False
    before, line = (
        state.src[state.bMarks[n] : state.eMarks[n]].strip() for n in (number - 1, number)
    )
    return not line[:1].islower() and (line.rstrip("*").endswith(":") or not _is_cut(before))


_BLOCKS.block.ruler.before("paragraph", "item_end", _ends_the_item, {"alt": ["paragraph"]})


def _is_cut(line: str) -> bool:
    return len(line) >= WRAPPED_FROM and not _ENDS_SENTENCE.search(line)


def _walk(blocks: Sequence[Node], outer: Headings, *, in_item: bool = False) -> Iterator[Record]:
    sections: dict[int, str] = {}  # By level.
    lead_in: Headings = ()
    is_listing = False  # A lead-in holds for its whole list, even if examples break that up.
    titles = [block for block in blocks if block.tag == "h1"]
    pending = list(reversed(blocks))
    while pending:
        block = pending.pop()
        following = pending[-1] if pending else None
        if heading := _heading(block, following, in_item):
            level, words = heading
            is_title = titles == [block] == blocks[:1] and not remarks.NEGATIVE.search(words)
            sections = {above: name for above, name in sections.items() if above < level}
            is_empty = following is None or (
                following.type == "heading" and following.tag <= block.tag
            )
            is_entry = (len(words.split()) > 2 or block.markup == "-") and _says_something(words)
            if is_empty and is_entry and not is_title:  # The heading is itself the rule.
                yield _row(_line(block), (*outer, *sections.values()), words)
            sections[level], lead_in, is_listing = "" if is_title else words, (), False
            continue
        is_text = block.type in ("paragraph", "heading")
        if is_listing and not (block.type in _LISTS or _is_example(block)):
            lead_in = ()
        here = (*outer, *sections.values(), *lead_in)
        is_listing = bool(lead_in) and (block.type in _LISTS or is_listing)
        lead_in = lead_in if is_listing else ()
        if is_text:
            lines = _lines(block, in_item)
            if in_item:
                lines[-1] = (lines[-1][0], _with_next_paragraphs(lines[-1][1], pending))
            lead_in = _take_lead_in(lines, pending[-1], in_item) if pending else ()
            yield from _paragraph(lines, here, in_item)
        elif steps := _steps(block, here):
            yield _procedure(block, here, steps, pending)
        elif block.type in _LISTS:
            for item in block.children:
                yield from _walk(item.children, here, in_item=True)
        elif block.type == "blockquote":
            yield from _walk(block.children, here)
        elif block.type == "table":
            yield from _table(block, here)
        elif block.type == "fence":
            yield from _commands(block, here)


def _heading(block: Node, following: Node | None, in_item: bool) -> tuple[int, str] | None:
    if block.type not in ("heading", "paragraph"):
        return None
    content = _content(block)
    if block.type == "paragraph":
        bold = _BOLD_LINE.fullmatch(content) if following and not in_item else None
        return (7, bold[2].strip(": ")) if bold else None
    # A line of dashes under the end of a list makes a heading of it, which nobody meant.
    if block.markup in "-=" and ("\n" in content or _ENDS_SENTENCE.search(content)):
        return None
    words = _ORNAMENT.sub("", markdown.plain(content))
    return int(block.tag[1]), re.sub(r"^\d+[.)] ", "", words).strip(": ")


def _lines(block: Node, in_item: bool) -> list[tuple[int, str]]:
    """A paragraph's entries by line number. Lines that were only wrapped are joined again."""
    written = [line.strip() for line in _content(block).split("\n")]
    is_prose = bool(_ENDS_SENTENCE.search(written[-1]))
    lines: list[tuple[int, list[str]]] = []
    for number, line in enumerate(written, _line(block)):
        before = lines[-1][1][-1] if lines else ""
        goes_on = _is_cut(before) and (
            is_prose or (line[:1].islower() and written[0][:1].isupper())
        )
        if lines and (in_item or goes_on) and not _DATED.match(line):
            lines[-1][1].append(line)
        else:
            lines.append((number, [line]))
    return [(number, " ".join(parts)) for number, parts in lines]


def _with_next_paragraphs(words: str, pending: list[Node]) -> str:
    """An item's later paragraphs qualify its first. They are taken from `pending`."""
    parts = [words]
    while pending and pending[-1].type == "paragraph":
        parts += [" " if _ENDS_SENTENCE.search(parts[-1]) else ". ", _content(pending.pop())]
    return "".join(parts)


def _content(block: Node) -> str:
    return block.children[0].content


def _take_lead_in(lines: list[tuple[int, str]], following: Node, in_item: bool) -> Headings:
    """The words that introduce what follows. Unless they are a rule too, they leave `lines`."""
    number, last = lines[-1]
    earlier, _stop, ending = last.rpartition(". ")
    words, is_list = markdown.plain(ending), following.type in _LISTS
    length, is_sentence = len(words.split()), bool(_ENDS_SENTENCE.search(words))
    lead_in = (words.rstrip(":：. "),)
    if following.type == "heading" or remarks.why_no_rule(words):
        return ()
    if _is_example(following) and length > 3:
        lines[-1] = (number, last.rstrip(":："))  # The example is left out, and its rule is not.
        return ()
    if not words.endswith((":", "：")):
        if following.type not in (*_LISTS, "fence", "table"):
            return ()
        if in_item and is_list and (is_sentence or length > 3):  # A rule, and its particulars.
            return lead_in if len(words) <= LONGEST_PARENT or remarks.NEGATIVE.search(words) else ()
        is_label = not is_sentence and length <= (3 if in_item else LONGEST_LABEL)
        if not (
            is_label or (is_list and _POINTS_AHEAD.search(words) and remarks.NEGATIVE.search(words))
        ):
            return ()
    lines[-1:] = [(number, f"{earlier}.")] if earlier else []
    return lead_in


def _paragraph(lines: list[tuple[int, str]], headings: Headings, in_item: bool) -> Iterator[Record]:
    label: Headings = ()
    for place, (number, line) in enumerate(lines, 1):
        text = markdown.plain(_TICK_BOX.sub("", line, count=1) if _TICK_BOX.match(line) else line)
        if place < len(lines) and (text.endswith(":") or _BOLD_LINE.fullmatch(line)):
            label = (text.strip("*_: "),)
        elif any(map(str.isalnum, text)) and not (len(text) < 40 and _GENERIC.fullmatch(text)):
            row = _row(number, (*headings, *label), text)
            parts = [row] if in_item else splitting.parts_of(_dated(row))
            yield from (part for part in parts if any(map(str.isalnum, _own_text(part))))


def _says_something(heading: str) -> bool:
    return not (_GENERIC.fullmatch(heading) or remarks.only_presents(heading))


def _steps(block: Node, headings: Headings) -> list[str]:
    """A numbered list is a procedure only if it is introduced as one: rules are numbered too."""
    is_how_to = block.type == "ordered_list" and headings and _HOW_TO.match(headings[-1])
    return _items(block) if is_how_to else []


def _items(block: Node) -> list[str]:
    return [" ".join(filter(None, map(_words, item.walk()))) for item in block.children]


def _words(node: Node) -> str:
    if node.type == "fence":
        return " ".join(f"`{line.strip()}`" for line in node.content.splitlines() if line.strip())
    return markdown.plain(node.content) if node.type == "inline" else ""


def _procedure(block: Node, headings: Headings, steps: list[str], pending: list[Node]) -> Record:
    """It takes its pitfalls from `pending`, if they come next."""
    row = _row(_line(block), headings[:-1], re.sub(r"(?i)^procedure: ", "", headings[-1]))
    pitfalls = []
    match pending[-2:]:
        case [Node(type="bullet_list") as listed, Node(type="paragraph") as label]:
            if _PITFALLS.fullmatch(_words(label.children[0])):
                pitfalls = _items(listed)
                del pending[-2:]
    return replace(row, fields={**(row.fields or {}), "steps": steps, "pitfalls": pitfalls})


def _table(block: Node, headings: Headings) -> Iterator[Record]:
    header, *rows = (row for part in block.children for row in part.children)
    for row in rows:
        cells = zip(_items(header), _items(row), strict=False)
        if text := "; ".join(under(name, cell) for name, cell in cells if cell):
            yield _row(_line(row), headings, text)


def _code_lines(fence: Node) -> list[str]:
    """A command that a backslash continues is put on its first line, and the others left empty."""

    def joined(match: re.Match[str]) -> str:
        return re.sub(r"\s*\\\n\s*", " ", match[0]) + _blank(match)

    return re.sub(r"(?m)^(?:.*\\\n)+.*", joined, fence.content).splitlines()


def _is_example(block: Node) -> bool:
    """Whether it is code, and not a list of commands."""
    if block.type != "fence":
        return False
    language = block.info.strip().lower()
    is_shell = language in _SHELLS or (language in _TEXTS and len(_code_lines(block)) == 1)
    return not is_shell or bool(_COMPOUND.search(block.content))


def _commands(block: Node, headings: Headings) -> Iterator[Record]:
    """Each command is a row, with its comment. Other code is an example, and is left out."""
    lines = _code_lines(block)
    if _is_example(block):
        yield _skipped(_row(_line(block), headings, lines[0] if lines else "```"), "code_example")
        return
    comment: Headings = ()
    for number, line in enumerate(map(str.strip, lines), _line(block) + 1):
        if not line or line.startswith("#"):
            comment = (line.lstrip("# "),)
            continue
        command, *remark = re.split(r"\s+# ", line.removeprefix("$ "), maxsplit=1)
        if any(line.count(quote, 0, len(command)) % 2 for quote in "'\""):
            command, remark = line, []
        yield _row(number, (*headings, *(remark or comment)), f"`{command}`")
        comment = ()


def _row(number: int, headings: Headings, text: str) -> Record:
    telling = [name for name in headings if name != markdown.ORDERS and _says_something(name)]
    heading = ": ".join(telling)
    order = {"standing_order": True} if markdown.ORDERS in headings else {}
    text = f"{heading}: {text}" if heading else text
    return Record(number, {"text": text, **order}, heading=heading)


def _own_text(row: Record) -> str:
    assert row.fields is not None
    return row.fields["text"].removeprefix(f"{row.heading}: " if row.heading else "")


def _dated(row: Record) -> Record:
    """Take the date, or Claude's mark of how it knows, from the start of an entry."""
    text = _own_text(row)
    if row.heading and _is_date(row.heading):
        row = replace(row, heading="", fields={"text": text, "date": row.heading})
    if not (match := _DATED.match(text)) or match.end() == len(text):
        return row
    mark = match[match.lastgroup or 0]
    if _is_date(mark):
        found = {"date": mark}
    elif mark == "inferred":
        found = {"origin": mark}
    elif match["bracketed"] and _NO_DATE.fullmatch(mark):
        found = {}
    else:
        return row
    rest = _row(row.number, (row.heading,), text[match.end() :])
    return replace(
        row, heading=rest.heading, fields=(row.fields or {}) | found | (rest.fields or {})
    )


def _is_date(text: str) -> bool:
    for order in dates.DateOrder:
        try:
            dates.read(text, order)
        except ValueError:
            continue
        return True
    return False


def _skipped(row: Record, code: str) -> Record:
    return replace(row, obstacle=RowOutcome.because(RowResult.SKIPPED, code))


def _line(block: Node) -> int:
    assert block.map is not None
    return block.map[0] + 1
