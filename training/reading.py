"""Reading the examples. Their formats are described in training/README.md."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from zlib import crc32

EXAMPLES = Path(__file__).with_name("examples")
HELD_BACK_ONE_IN = 20
NOTHING = "nothing"


@dataclass(frozen=True)
class Labelled:
    text: str
    labels: tuple[str, ...]
    language: str


@dataclass(frozen=True)
class Pair:
    fact: str
    mark: str
    text: str
    language: str


@dataclass(frozen=True)
class Marked:
    text: str
    asked: str
    spans: tuple[tuple[int, int], ...]


@dataclass
class Situation:
    """Each text stands with its language."""

    requests: list[tuple[str, str]] = field(default_factory=list)
    facts: list[tuple[str, str]] = field(default_factory=list)
    follow_ups: list[tuple[str, str]] = field(default_factory=list)  # Earlier, and latest.


def files(folder: str) -> list[Path]:
    return sorted((EXAMPLES / folder).glob("*.txt"))


def is_held_back(key: str) -> bool:
    """Whether an example is kept out of training, for choosing thresholds and reading misses."""
    return crc32(key.casefold().rstrip(".。").encode()) % HELD_BACK_ONE_IN == 0


def gate() -> Iterator[Labelled]:
    labels: tuple[str, ...] = ()
    for language, line in _lines("gate"):
        if line.startswith("## "):
            labels = tuple(line.split()[1:])
        elif line:
            yield Labelled(line, labels, language)


def pairs(folder: str, only: str = "") -> Iterator[Pair]:
    """The lines under each `F:`, and every two `*` lines of a block as facts that coexist."""
    fact, together = "", []
    for language, line in _lines(folder, only):
        mark, _, text = line.partition(" ")
        if not line:
            together = []
        elif mark == "F:":
            fact = text
        elif mark == "*":
            yield from (Pair(other, mark, text, language) for other in together)
            together.append(text)
        else:
            yield Pair(fact, mark, text, language)


def situations(only: str = "") -> dict[str, Situation]:
    found: dict[str, Situation] = defaultdict(Situation)
    title = ""
    for language, line in _lines("relevance", only):
        mark, _, rest = line.partition(" ")
        texts = [text.strip() for text in rest.split("|") if text.strip()]
        if mark == "##":
            title = rest
        elif mark == "R:":
            found[title].requests += [(text, language) for text in texts]
        elif mark == "F:":
            found[title].facts += [(text, language) for text in texts]
        elif mark == "C:":
            turns = (text.rpartition(" >> ") for text in texts)
            found[title].follow_ups += [(earlier, latest) for earlier, _, latest in turns]
    return found


def learn() -> Iterator[Marked]:
    for _, line in _lines("learn"):
        asked, message = "", line
        if answer := re.fullmatch(r"Q: (.*?) ?U: (.*)", line):
            asked, message = answer.groups()
        text, spans = "", []
        for at, piece in enumerate(re.split(r"\[\[(.*?)\]\]", message)):
            if at % 2:
                spans.append((len(text), len(text) + len(piece)))
            text += piece
        if text:
            yield Marked(text, asked, tuple(spans))


def untaught() -> list[str]:
    return [line for _, line in _lines("language") if line]


def _lines(folder: str, only: str = "") -> Iterator[tuple[str, str]]:
    """Each line with its language. `only` names the one language to read."""
    for path in files(folder):
        language = path.name.partition(".")[0]
        for line in [*path.read_text(encoding="utf-8").splitlines(), ""]:
            if only in ("", language) and not line.startswith("# "):
                yield language, line.strip()
