"""Train the shipped adapters: `python -m training` for the stale ones, or name some."""

import argparse
import random

import torch
from safetensors.torch import save_file

from sentences.models.weights import adapter_path
from training import graph
from training.jobs import gate, language, learn, pairs, recall
from training.recipes import RECIPES, stale

JOBS = {
    "language": language.train,
    "gate": gate.train,
    "english_gate": gate.train,
    "recall": recall.train,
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
        tensors = {key: value.detach().half() for key, value in JOBS[name](recipe).items()}
        save_file(tensors, adapter_path(name), {"made_from": digest})
        graph.write(recipe.published)


main()
