"""What each shipped adapter is made from. It needs no PyTorch, so that tests can import it."""

import hashlib
from dataclasses import dataclass

from safetensors import safe_open

from sentences.models.published import ENCODER, ENGLISH_ENCODER, ENGLISH_PAIRS, Published
from sentences.models.weights import adapter_path
from training import reading


@dataclass(frozen=True)
class Recipe:
    published: Published
    folders: tuple[str, ...]
    rank: int
    epochs: int
    rate: float
    seed: int = 1
    version: int = 1  # Raise it when the job's code changes what is learned.

    def digest(self) -> str:
        """It changes whenever the adapter must be trained again."""
        digest = hashlib.sha256(repr(self).encode())
        for path in (path for folder in self.folders for path in reading.files(folder)):
            digest.update(f"{path.name}\n{path.read_text(encoding='utf-8')}".encode())
        return digest.hexdigest()


_PAIRS = ("compare", "shows", "learn")
_RECALL = ("relevance", "compare")
RECIPES = {
    "language": Recipe(
        ENCODER, ("gate", "compare", "shows", "language"), rank=0, epochs=6, rate=1e-2
    ),
    "gate": Recipe(ENCODER, ("gate",), rank=24, epochs=3, rate=1.5e-3),
    "english_gate": Recipe(ENGLISH_PAIRS, ("gate",), rank=16, epochs=2, rate=1e-3),
    "recall": Recipe(ENCODER, _RECALL, rank=16, epochs=2, rate=1e-3),
    "english_recall": Recipe(ENGLISH_ENCODER, _RECALL, rank=16, epochs=2, rate=7e-4),
    "learn": Recipe(ENCODER, ("learn",), rank=16, epochs=4, rate=1e-3),
    "english_pairs": Recipe(ENGLISH_PAIRS, (*_PAIRS, "relevance"), rank=16, epochs=3, rate=6e-4),
    "other_pairs": Recipe(ENCODER, _PAIRS, rank=16, epochs=3, rate=1.5e-3),
}


def stale() -> list[str]:
    """The adapters that are missing, or were made from other examples or another recipe."""
    return [name for name, recipe in RECIPES.items() if _made_from(name) != recipe.digest()]


def _made_from(name: str) -> str:
    if not adapter_path(name).exists():
        return ""
    with safe_open(adapter_path(name), "np") as file:
        return file.metadata()["made_from"]
