"""Train the shipped adapters: `python -m training` for the stale ones, or name some."""

import argparse
import random

import numpy as np
import torch
from safetensors.torch import save_file

from sentences.models import network as served
from sentences.models.published import WEIGHTS
from sentences.models.weights import PublishedWeights, adapter_path
from training import graph
from training.jobs import gate, language, learn, pairs, recall
from training.network import Network
from training.recipes import RECIPES, Recipe, stale

JOBS = {
    "language": language.train,
    "gate": gate.train,
    "english_gate": gate.train,
    "recall": recall.train,
    "english_recall": recall.train,
    "learn": learn.train,
    "english_pairs": pairs.train,
    "other_pairs": pairs.train,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    names = parser.parse_args().jobs or stale()
    if unknown := set(names) - set(JOBS):
        parser.error(f"There is no job called {', '.join(unknown)}.")
    # With one thread, sums are made in one order, so a seed gives the same weights again.
    torch.set_num_threads(1)
    for name in names:
        print(f"Training {name}", flush=True)
        recipe = RECIPES[name]
        digest = recipe.digest()
        random.seed(recipe.seed)
        torch.manual_seed(recipe.seed)
        trained = JOBS[name](recipe)
        tensors = {key: value.detach().half() for key, value in trained.items()}
        save_file(tensors, adapter_path(name), {"made_from": digest})
        if recipe.rank:
            graph.write(recipe.published)
            _check_served(name, recipe, trained)


def _check_served(name: str, recipe: Recipe, trained: dict[str, torch.Tensor]) -> None:
    """Stop unless the server's int8 graph gives what PyTorch gives."""
    ours = Network(recipe.published, recipe.rank, len(trained["head.bias"])).eval()
    ours.trained |= trained
    source = PublishedWeights(recipe.published.locate(WEIGHTS))
    theirs = served.Network(recipe.published, source, served.Embeddings(source), name)
    ids = ours.vocabulary.ids("U: I moved to Oslo in May, with my two cats.", "Lives in Oslo.")
    expected = ours([ids])[0].detach().flatten().numpy()
    if (agreement := np.corrcoef(expected, theirs.each(ids).flatten())[0, 1]) < 0.98:
        raise SystemExit(f"The graph for {name} agrees with PyTorch only to {agreement:.3f}.")


main()
