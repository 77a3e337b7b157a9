"""Every network that the server runs, loaded together."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from sentences.models import weights
from sentences.models.network import Embeddings, Network
from sentences.models.published import (
    ALL,
    ENCODER,
    ENGLISH_ENCODER,
    ENGLISH_PAIRS,
    WEIGHTS,
    ModelUnavailable,
    Published,
)
from sentences.models.vocabulary import EnglishVocabulary, MultilingualVocabulary
from sentences.models.weights import Floats, PublishedWeights


@dataclass(frozen=True, eq=False)
class Models:
    """Never changes once made, so threads can share one."""

    vocabulary: MultilingualVocabulary
    embeddings: Embeddings
    language: dict[str, Floats]
    gate: Network
    recall: Network
    learn: Network
    other_pairs: Network
    english_vocabulary: EnglishVocabulary
    english_gate: Network
    english_pairs: Network
    english_recall_vocabulary: EnglishVocabulary
    english_embeddings: Embeddings
    english_recall: Network


def fetch(folder: str = "") -> None:
    """Download what is missing, with progress, and check that it is what we tuned."""
    for published in ALL:
        try:
            published.locate(published.tokenizer, folder, download=True)
            path = published.locate(WEIGHTS, folder, download=True)
            is_right = not folder or _sha256(path) == published.weights_sha256
        except Exception as error:  # The hub's errors share no narrower base class.
            raise ModelUnavailable(f"{published.repository}: {error}") from error
        if not is_right:
            raise ModelUnavailable(f"{path} is not the file of revision {published.revision}.")


def load(folder: str = "") -> Models:
    """Open the models from a folder, or from the hub client's cache. Nothing is downloaded."""
    try:
        if folder:  # The hub's cache is addressed by revision. A folder can hold anything.
            fetch(folder)
        jobs = ("gate", "recall", "learn", "other_pairs")
        embeddings, networks = _tuned(ENCODER, folder, jobs)
        _, english = _tuned(ENGLISH_PAIRS, folder, ("english_gate", "english_pairs"))
        english_embeddings, english_recall = _tuned(ENGLISH_ENCODER, folder, ("english_recall",))
        return Models(
            vocabulary=MultilingualVocabulary(ENCODER.locate(ENCODER.tokenizer, folder)),
            embeddings=embeddings,
            language=weights.adapter("language"),
            english_vocabulary=EnglishVocabulary(
                ENGLISH_PAIRS.locate(ENGLISH_PAIRS.tokenizer, folder)
            ),
            **networks,
            english_recall_vocabulary=EnglishVocabulary(
                ENGLISH_ENCODER.locate(ENGLISH_ENCODER.tokenizer, folder)
            ),
            english_embeddings=english_embeddings,
            **english,
            **english_recall,
        )
    except Exception as error:  # The hub, tokenizers and runtime share no narrower base class.
        raise ModelUnavailable(str(error)) from error


def fingerprint() -> str:
    """It changes with anything that changes a fact's stored vector or subject."""
    # An adapter records the revision that it was tuned from.
    jobs = ("language", "recall", "english_recall", "gate")
    digests = "".join(_sha256(weights.adapter_path(job)) for job in jobs)
    return hashlib.sha256(digests.encode()).hexdigest()[:16]


def _tuned(
    published: Published, folder: str, jobs: tuple[str, ...]
) -> tuple[Embeddings, dict[str, Network]]:
    source = PublishedWeights(published.locate(WEIGHTS, folder))
    embeddings = Embeddings(source)
    return embeddings, {job: Network(published, source, embeddings, job) for job in jobs}


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
