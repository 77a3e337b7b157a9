"""Whether a text is in English, from its word embeddings alone."""

import random
import re

import torch
from torch import Tensor

from sentences.models.weights import WIDTH
from training import loop, reading
from training.network import Network
from training.recipes import Recipe


def train(recipe: Recipe) -> dict[str, Tensor]:
    network = Network(recipe.published, recipe.rank, 1)
    words = network.frozen["embeddings.word_embeddings.weight"]
    labelled = [(one.text, one.language) for one in reading.gate()] + [
        (re.sub(r"\b[UAQ]: ", "", pair.text), pair.language)
        for pair in (*reading.pairs("shows"), *reading.pairs("compare"))
        if pair.mark != "*"
    ]
    texts = [(text, language) for text, language in labelled if not reading.is_held_back(text)]
    pieces = (network.vocabulary.pieces(loop.restyled(text)) for text, _ in texts)
    means = torch.stack([words[ids].float().mean(0) for ids in pieces])
    is_english = torch.tensor([float(language == "en") for _, language in texts])
    layers = torch.nn.Linear(WIDTH, 64), torch.nn.Linear(64, 1)

    def epoch() -> tuple[Tensor, ...]:
        return torch.tensor(random.sample(range(len(texts)), len(texts))).split(128)

    def loss(rows: Tensor) -> Tensor:
        odds = layers[1](layers[0](means[rows]).relu())[:, 0]
        return torch.nn.functional.binary_cross_entropy_with_logits(odds, is_english[rows])

    named = torch.nn.ModuleDict({"hidden": layers[0], "head": layers[1]})
    loop.fit(named.parameters(), recipe, epoch, loss)
    return dict(named.named_parameters())
