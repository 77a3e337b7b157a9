"""Merging one of our adapters into a publisher's weights, as the ONNX graphs take them."""

import re
from pathlib import Path

import ml_dtypes  # noqa: F401 (It teaches NumPy the bfloat16 that the encoder is stored in.)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from sentences.models.vocabulary import MAX_TOKENS

TRAINED = Path(__file__).with_name("trained")
WIDTH = 384
POSITIONS = 512  # XLM-RoBERTa has two unused rows before them.
# Processors without VNNI overflow on weights that use all eight bits.
_WEIGHT_LEVELS = 63
_ROWS_AT_ONCE = 1024

Floats = NDArray[np.float32]


def common_name(name: str) -> str:
    """One name for a tensor that the two publishers name differently."""
    return re.sub(r"^(deberta\.)?(encoder\.)?|_proj", "", name)


class PublishedWeights:
    """A safetensors file, open for as long as the models take to load."""

    def __init__(self, path: Path) -> None:
        self._file = safe_open(path, "np")
        self._names = {common_name(name): name for name in self._file.keys()}  # noqa: SIM118

    def __getitem__(self, name: str) -> Floats:
        return self._file.get_tensor(self._names[name]).astype(np.float32, copy=False)

    def words(self) -> tuple[NDArray[np.int8], Floats]:
        """The word embeddings in a byte for each number, and each row's scale."""
        table = self._file.get_slice(self._names["embeddings.word_embeddings.weight"])
        count = table.get_shape()[0]
        rows, scales = np.empty((count, WIDTH), np.int8), np.empty(count, np.float32)
        for first in range(0, count, _ROWS_AT_ONCE):
            part = slice(first, min(first + _ROWS_AT_ONCE, count))
            rows[part], scales[part] = _quantised(table[part].astype(np.float32, copy=False), 127)
        return rows, scales

    def positions(self) -> Floats:
        """What is added to the word at each position. DeBERTa adds nothing."""
        if self._is_relative:
            return np.zeros((MAX_TOKENS, WIDTH), np.float32)
        places = self["embeddings.position_embeddings.weight"][-POSITIONS:][:MAX_TOKENS]
        return places + self["embeddings.token_type_embeddings.weight"][0]

    def merged(self, adapter: dict[str, Floats]) -> dict[str, np.ndarray]:
        """Every weight that the graph names."""
        graph: dict[str, np.ndarray] = {
            name: value
            for name, value in adapter.items()
            if name.endswith((".weight", ".bias")) and not name.startswith("head.")
        }
        matrices = {}
        for stem in (name.removesuffix(".up") for name in adapter if name.endswith(".up")):
            matrices[stem] = (
                self[f"{stem}.weight"] + adapter[f"{stem}.up"] @ adapter[f"{stem}.down"]
            )
        if self._is_relative:
            graph |= self._by_distance(matrices, adapter)
            matrices["pooler.dense"] = self["pooler.dense.weight"]
            graph["pooler.dense.bias"] = self["pooler.dense.bias"]
        for stem, matrix in matrices.items():
            rows, graph[f"{stem}.scale"] = _quantised(matrix, _WEIGHT_LEVELS)
            graph[f"{stem}.weight"] = np.ascontiguousarray(rows.T)
        return graph

    @property
    def _is_relative(self) -> bool:
        return "rel_embeddings.weight" in self._names

    def _by_distance(
        self, matrices: dict[str, Floats], adapter: dict[str, Floats]
    ) -> dict[str, Floats]:
        """DeBERTa's key and query for each distance between tokens, which no text changes."""
        table = self["rel_embeddings.weight"]
        near = table[len(table) // 2 - MAX_TOKENS + 1 : len(table) // 2 + MAX_TOKENS]
        near = (near - near.mean(1, keepdims=True)) / np.sqrt(near.var(1, keepdims=True) + 1e-7)
        near = near * self["LayerNorm.weight"] + self["LayerNorm.bias"]
        names = {"attention.self.key": "distance_keys", "attention.self.query": "distance_queries"}
        return {
            stem.replace(part, name): near @ matrix.T + adapter[f"{stem}.bias"]
            for stem, matrix in matrices.items()
            for part, name in names.items()
            if stem.endswith(part)
        }


def adapter(name: str) -> dict[str, Floats]:
    with safe_open(adapter_path(name), "np") as file:
        return {key: file.get_tensor(key).astype(np.float32) for key in file.keys()}  # noqa: SIM118


def adapter_path(name: str) -> Path:
    return TRAINED / f"{name}.safetensors"


def _quantised(matrix: Floats, levels: int) -> tuple[NDArray[np.int8], Floats]:
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-8) / levels
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales
