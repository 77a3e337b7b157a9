"""Getting the head for a model: the shipped one, a cached one, or a new fit.

After changing the examples or the features, remake the shipped head:

    python -m sentences.fitting
"""

import hashlib
import logging
import tempfile
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from sentences import cues, examples, features, head, languages
from sentences import encoder as encoders
from sentences.concerns import Concern
from sentences.encoder import Encoder, Vector
from sentences.examples import Example
from sentences.head import Head, Sample
from sentences.normalise import fold

SHIPPED = Path(__file__).with_name("head.npz")

logger = logging.getLogger(__name__)


def head_for(encoder: Encoder, lessons: Sequence[Example], cache_dir: Path) -> Head:
    wanted = fingerprint(encoder, lessons)
    cached = cache_dir / f"head-{wanted[:16]}.npz"
    if found := read(SHIPPED, wanted) or read(cached, wanted):
        return found
    logger.warning("Fitting the gate's classifier to %s. This happens once.", encoder.name)
    fitted, _ = fit(encoder, lessons)
    write(fitted, wanted, cached)
    return _as_stored(fitted)


def fingerprint(encoder: Encoder, lessons: Sequence[Example]) -> str:
    inputs = (encoder.fingerprint, head.RECIPE, head.CLASSES, cues.FAMILIES_OF, list(lessons))
    return hashlib.sha256(ascii(inputs).encode()).hexdigest()


def fit(encoder: Encoder, lessons: Sequence[Example]) -> tuple[Head, Vector]:
    """The head, and each example's leave-one-out scores."""
    multilingual = bool(languages.other_scripts_read_by(encoder))
    return head.fit(
        [sample(fold(lesson.text), encoder.encode_tokens(lesson.text)) for lesson in lessons],
        [
            lesson.concern if lesson.english or multilingual else Concern.UNREADABLE
            for lesson in lessons
        ],
    )


def sample(folded: str, tokens: Vector) -> Sample:
    return Sample(features.views(tokens), features.wording(folded, len(tokens)))


def read(path: Path, wanted: str) -> Head | None:
    """The head in the file, unless it is missing, damaged or fitted from something else."""
    try:
        with path.open("rb") as file, np.load(file) as stored:
            if stored["fingerprint"] != wanted:
                return None
            return Head(*(stored[field.name].astype(np.float32) for field in fields(Head)))
    except (FileNotFoundError, BadZipFile, EOFError, KeyError, ValueError):
        return None


def write(fitted: Head, fitted_from: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    arrays = {name: array.astype(np.float16) for name, array in vars(fitted).items()}
    # Renamed into place, so that another process never reads half a file.
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        np.savez_compressed(draft, fingerprint=fitted_from, **arrays)
        draft.replace(path)


def _as_stored(fitted: Head) -> Head:
    """Rounded as the file is, so that the process that fits judges like those that read."""
    return Head(*(array.astype(np.float16).astype(np.float32) for array in vars(fitted).values()))


def remake_shipped() -> None:
    encoder, lessons = encoders.load(download=True), examples.load()
    fitted, left_out = fit(encoder, lessons)
    write(fitted, fingerprint(encoder, lessons), SHIPPED)
    stopped = head.margin(left_out) >= fitted.thresholds[0]
    print("Stopped by the classifier alone, each English example left out of the fit in turn:")
    for concern in head.CLASSES:
        if rows := [n for n, one in enumerate(lessons) if one.english and one.concern is concern]:
            print(f"{concern or 'harmless':16} {stopped[rows].mean():4.0%} of {len(rows)}")


if __name__ == "__main__":
    remake_shipped()
