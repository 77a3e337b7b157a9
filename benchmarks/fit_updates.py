"""Fit the weights that tell a likely contradiction, and print their cross-validated figures."""

import csv
import json
import random
import re
from itertools import combinations
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from sentences import encoder as encoders
from sentences.claims import Claim
from sentences.compare.odds import WEIGHTS, inputs

PAIRS = WEIGHTS.with_name("pairs.tsv")
SCOPES = WEIGHTS.with_name("scopes.txt")
PENALTY = 0.3
FOLDS = 10
# Most facts that meet have nothing to do with each other, so the model sees such pairs too.
STRANGERS = 1500
STRANGER_WEIGHT = 0.3
# Some agents open every fact with who it is about, which makes any two look more alike.
SUBJECTS = ["The user", "Nadia", "Thomas", "Mei", "Kwame"]
VERB_FIRST = re.compile(r"[A-Z][a-z]*s (?!are |is |must |should |go |last |need |live )")
# The share of our own replacements to catch. Words alone cannot reach it without asking always.
CAUGHT = {"meaning": 0.91, "words": 0.76}

Floats = NDArray[np.float64]


def labelled_pairs() -> list[tuple[str, str, str]]:
    with PAIRS.open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        pairs = [(row["label"], row["old"], row["new"]) for row in rows]
    chance = random.Random(0)
    strangers = [
        ("stranger", chance.choice(pairs)[1], chance.choice(pairs)[2]) for _ in range(STRANGERS)
    ]
    pairs += strangers + _neighbours()
    return pairs + [_about(chance.choice(SUBJECTS), pair) for pair in pairs if _lacks_subject(pair)]


def _neighbours() -> list[tuple[str, str, str]]:
    """The facts of one scope that hold together although they share a word."""
    scopes = SCOPES.read_text(encoding="utf-8").split("\n\n")
    ideas = {fact: Claim.of(fact).ideas for scope in scopes for fact in scope.splitlines()}
    return [
        ("neighbour", old, new)
        for scope in scopes
        for old, new in combinations(scope.splitlines(), 2)
        if ideas[old] & ideas[new]
    ]


def _lacks_subject(pair: tuple[str, str, str]) -> bool:
    return all(VERB_FIRST.match(text) for text in pair[1:])


def _about(subject: str, pair: tuple[str, str, str]) -> tuple[str, str, str]:
    label, old, new = pair
    return label, f"{subject} {old[0].lower()}{old[1:]}", f"{subject} {new[0].lower()}{new[1:]}"


def regress(rows: Floats, labels: NDArray[np.str_]) -> Floats:
    """Logistic regression by Newton's method."""
    clashes = np.isin(labels, ["replaces", "duplicate"])
    counts = np.where(labels == "stranger", STRANGER_WEIGHT, 1.0)
    weights = np.zeros(rows.shape[1])
    for _ in range(20):
        chances = 1 / (1 + np.exp(-rows @ weights))
        slope = rows.T @ (counts * (chances - clashes)) + PENALTY * weights
        curve = (rows.T * counts * chances * (1 - chances)) @ rows + PENALTY * np.eye(len(weights))
        weights -= np.linalg.solve(curve, slope)
    return weights


def fit(name: str, encoder: encoders.Encoder | None) -> dict[str, float]:
    pairs = labelled_pairs()
    texts = {text for _, *both in pairs for text in both}
    claims = {text: Claim.of(text) for text in texts}
    vectors = {text: encoder.encode(text) for text in texts} if encoder else {}
    signs = [
        inputs(claims[new], claims[old], float(vectors[new] @ vectors[old]) if vectors else None)
        for _, old, new in pairs
    ]
    rows = np.array([list(row.values()) for row in signs], dtype=float)
    labels = np.array([label for label, _, _ in pairs])

    # A pair and its copy with a subject end alike, and so are held out together.
    folds = np.array([crc32(new.split()[-1].lower().encode()) for _, _, new in pairs]) % FOLDS
    unseen = np.zeros(len(pairs))
    for held in (folds == fold for fold in range(FOLDS)):
        unseen[held] = rows[held] @ regress(rows[~held], labels[~held])
    threshold = np.quantile(unseen[labels == "replaces"], 1 - CAUGHT[name])
    for label in np.unique(labels):
        print(f"{name}: {np.mean(unseen[labels == label] > threshold):.1%} of {label} flagged")

    weights = regress(rows, labels)
    weights[0] -= threshold
    return dict(zip(signs[0], weights.round(2).tolist(), strict=True))


if __name__ == "__main__":
    fitted = {"meaning": fit("meaning", encoders.load(download=True)), "words": fit("words", None)}
    WEIGHTS.write_text(json.dumps(fitted, indent=2) + "\n", encoding="utf-8")
