"""The training loop, and the ways in which an example is varied each time it is shown."""

import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm

from training.recipes import Recipe

Row = tuple[list[int], Any]  # Token ids, and what the network should make of them.

WARM_UP = 0.06
TOKENS_IN_A_BATCH = 640


def fit(
    parameters: Iterable[Tensor],
    recipe: Recipe,
    epoch: Callable[[], Sequence[Any]],
    loss: Callable[[Any], Tensor],
) -> None:
    """`epoch` gives one pass over the examples, in batches."""
    batches = [batch for _ in range(recipe.epochs) for batch in epoch()]
    parameters = list(parameters)
    optimiser = torch.optim.AdamW(parameters, recipe.rate, weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * len(batches)), 1 - step / len(batches))
    )
    for batch in tqdm(batches, mininterval=20):
        loss(batch).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()


def batched(rows: Iterable[Row]) -> list[tuple[list[list[int]], list[Any]]]:
    """Batches in random order. Each has rows of about one length, so little is padding."""
    batches: list[list[Row]] = [[]]
    for row in sorted(rows, key=lambda row: len(row[0]) * random.uniform(0.9, 1.1)):
        if len(batches[-1]) * len(row[0]) >= TOKENS_IN_A_BATCH:
            batches.append([])
        batches[-1].append(row)
    random.shuffle(batches)
    return [([ids for ids, _ in batch], [label for _, label in batch]) for batch in batches]


def restyled(text: str) -> str:
    """The same words as someone else might type them, so that style predicts no label."""
    style = random.random()
    if style < 0.2:
        text = text.lower()
    elif style < 0.35:
        text = text[0].upper() + text[1:]
    if random.random() < 0.25:
        stop = "。" if text[-1] > "\u3000" and " " not in text else "."
        text = text + stop if text[-1].isalnum() else text.rstrip(".。") or text
    if random.random() < 0.05 and len(text) > 25 and text.isascii():
        at = random.randrange(len(text))
        text = text[:at] + text[at + 1 :] if text[at].isalpha() else text
    return text
