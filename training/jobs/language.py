"""Whether a text is in English, another taught language or neither, by its tokens' votes."""

import re

import torch
from torch import Tensor
from torch.nn import functional

from sentences.language import Language
from sentences.models.weights import WIDTH
from training import loop, reading
from training.network import Network
from training.recipes import Recipe

UNTAUGHT_REPEATS = 3


def train(recipe: Recipe) -> dict[str, Tensor]:
    network = Network(recipe.published, recipe.rank, 1)
    words = network.frozen["embeddings.word_embeddings.weight"]
    labelled = [(one.text, one.language) for one in reading.gate()] + [
        (re.sub(r"\b[UAQ]: ", "", pair.text), pair.language)
        for pair in (*reading.pairs("shows"), *reading.pairs("compare"))
        if pair.mark != "*"
    ]
    labelled += UNTAUGHT_REPEATS * [(text, "other") for text in reading.untaught()]
    texts = [(text, language) for text, language in labelled if not reading.is_held_back(text)]
    pieces = [network.vocabulary.pieces(loop.restyled(text)) for text, _ in texts]
    kinds = {"en": Language.ENGLISH, "other": Language.UNTAUGHT}
    wanted = torch.tensor([kinds.get(language, Language.TAUGHT) for _, language in texts])
    layers = torch.nn.Linear(WIDTH, 64), torch.nn.Linear(64, len(Language))

    def epoch() -> tuple[Tensor, ...]:
        return torch.randperm(len(texts)).split(256)

    def loss(rows: Tensor) -> Tensor:
        chosen = [pieces[row] for row in rows.tolist()]
        tokens = words[[token for ids in chosen for token in ids]].float()
        votes = layers[1](layers[0](functional.dropout(tokens, 0.1)).relu())
        owners = torch.arange(len(rows)).repeat_interleave(torch.tensor(list(map(len, chosen))))
        odds = torch.zeros(len(rows), len(Language)).index_add(0, owners, votes)
        return functional.cross_entropy(odds, wanted[rows])

    named = torch.nn.ModuleDict({"hidden": layers[0], "head": layers[1]})
    loop.fit(named.parameters(), recipe, epoch, loss)
    return dict(named.named_parameters())
