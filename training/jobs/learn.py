"""Which tokens of a message belong to a lasting fact. The start marker says whether any do."""

import random

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as mistakes

from sentences.models.vocabulary import MultilingualVocabulary
from training import loop, reading
from training.network import Network
from training.reading import Marked
from training.recipes import Recipe

SMOOTHING = 0.01


def train(recipe: Recipe) -> dict[str, Tensor]:
    network = Network(recipe.published, recipe.rank, 2)
    vocabulary = network.vocabulary
    assert isinstance(vocabulary, MultilingualVocabulary)
    examples = [one for one in reading.learn() if not reading.is_held_back(one.text)]
    questions = [one.asked for one in examples if one.asked]

    def row(one: Marked) -> loop.Row:
        text = random.choice([one.text.lower(), one.text.capitalize(), one.text, one.text])
        text = text if len(text) == len(one.text) else one.text
        # A whole sentence means the same whatever was asked before it.
        asked = one.asked or (
            random.choice(questions) if random.random() < 0.1 < len(text) - 40 else ""
        )
        ids = vocabulary.ids(text, asked)
        places = vocabulary.located_pieces(text)[1][: ids.index(vocabulary.end) - 1]
        inside = [any(first < end <= last for first, last in one.spans) for _, end in places]
        return ids, inside

    def loss(batch: tuple[list[list[int]], list[list[bool]]]) -> Tensor:
        total = torch.zeros(())
        for outputs, inside in zip(network(batch[0])[0], batch[1], strict=True):
            wanted = torch.tensor(inside).float() * (1 - 2 * SMOOTHING) + SMOOTHING
            total = total + mistakes(outputs[0, 0], wanted.max())
            total = total + 2 * mistakes(outputs[1 : 1 + len(inside), 1], wanted)
        return total / 32

    loop.fit(network.trained.values(), recipe, lambda: loop.batched(map(row, examples)), loss)
    return dict(network.trained)
