"""The model-labelled sentences that the classifier is fitted from, one to a line.

`health.txt` holds sentences that raise the concern `health`, and so on. Those under `harmless/`
raise none. `other_languages/` has the same classes, with `harmless.txt` for none.
"""

from dataclasses import dataclass
from pathlib import Path

from sentences.concerns import Concern

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Example:
    text: str
    concern: Concern | None
    english: bool


def load(folder: Path = FOLDER) -> list[Example]:
    return [
        Example(line, _concern(path), english=path.parent.name != "other_languages")
        for path in sorted(folder.rglob("*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
        if line
    ]


def _concern(path: Path) -> Concern | None:
    return None if "harmless" in (path.stem, path.parent.name) else Concern(path.stem)
