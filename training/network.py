"""The two published networks in PyTorch, frozen, with low-rank adapters to train."""

import math
from collections.abc import Iterable

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from sentences.models.published import ENCODER, WEIGHTS, Published
from sentences.models.vocabulary import MAX_TOKENS, EnglishVocabulary, MultilingualVocabulary, marks
from sentences.models.weights import POSITIONS, WIDTH, common_name
from training.graph import SHAPES

EMBEDDING_DROPOUT = 0.1


class Network(nn.Module):
    """Gives a row of outputs for each token, as `sentences.models.network.Network` does."""

    def __init__(self, published: Published, rank: int, outputs: int) -> None:
        super().__init__()
        self.published, self.shape = published, SHAPES[published]
        kind = MultilingualVocabulary if published == ENCODER else EnglishVocabulary
        self.vocabulary = kind(published.locate(published.tokenizer, download=True))
        stored = load_file(published.locate(WEIGHTS, download=True))
        self.frozen = {common_name(name): value.bfloat16() for name, value in stored.items()}
        self.trained: dict[str, nn.Parameter] = {}
        for name, value in stored.items():
            if (name := common_name(name)).startswith("layer.") and value.dim() == 2:
                stem, (rows, columns) = name.removesuffix(".weight"), value.shape
                self._train(f"{stem}.down", torch.randn(rank, columns) / math.sqrt(columns))
                self._train(f"{stem}.up", torch.zeros(rows, rank))
            elif name.startswith(("layer.", "embeddings.LayerNorm")):
                self._train(name, value.float())
        self._train("marks", torch.zeros(4, WIDTH))
        self._train("head.weight", torch.randn(outputs, WIDTH) * 0.02)
        self._train("head.bias", torch.zeros(outputs))

    def forward(self, rows: list[list[int]]) -> tuple[Tensor, Tensor]:
        """Outputs by row and token, and which tokens are not padding."""
        ids = _padded(rows)
        length = ids.shape[1]
        present = torch.arange(length) < torch.tensor(list(map(len, rows)))[:, None]
        states = self.frozen["embeddings.word_embeddings.weight"][ids].float()
        states = states + functional.embedding(_padded(map(marks, rows)), self.trained["marks"])
        if not self.shape.is_relative:
            states = (
                states + self.frozen["embeddings.position_embeddings.weight"][-POSITIONS:][:length]
            )
            states = states + self.frozen["embeddings.token_type_embeddings.weight"][0]
        states = self._norm("embeddings.LayerNorm", states)
        states = functional.dropout(states, EMBEDDING_DROPOUT, self.training)
        mask = torch.where(present, 0.0, -1e4)[:, None, None]
        for number in range(self.shape.layers):
            states = self._layer(f"layer.{number}", states, mask)
        if self.shape.is_relative:
            pooler = (self.frozen[f"pooler.dense.{part}"].float() for part in ("weight", "bias"))
            states = functional.gelu(functional.linear(states, *pooler))
        head = self.trained["head.weight"], self.trained["head.bias"]
        return functional.linear(states, *head), present

    def mean(self, rows: list[list[int]]) -> Tensor:
        outputs, present = self(rows)
        return (outputs * present[..., None]).sum(1) / present.sum(1, keepdim=True)

    def _layer(self, name: str, states: Tensor, mask: Tensor) -> Tensor:
        narrow = states.bfloat16()
        query, key, value = (
            self._heads(f"{name}.attention.self.{part}", narrow)
            for part in ("query", "key", "value")
        )
        scores = query @ key.mT
        if self.shape.is_relative:
            scores = scores + self._by_distance(name, query, key)
        attention = (scores.float() * self.shape.scale + mask).softmax(-1).bfloat16()
        attended = (attention @ value).transpose(1, 2).flatten(2)
        states = states + self._linear(f"{name}.attention.output.dense", attended)
        states = self._norm(f"{name}.attention.output.LayerNorm", states)
        wide = functional.gelu(self._linear(f"{name}.intermediate.dense", states.bfloat16()))
        states = states + self._linear(f"{name}.output.dense", wide)
        return self._norm(f"{name}.output.LayerNorm", states)

    def _by_distance(self, name: str, query: Tensor, key: Tensor) -> Tensor:
        """DeBERTa's scores between each token and its distance from every other."""
        length = query.shape[2]
        assert length <= MAX_TOKENS
        table = self.frozen["rel_embeddings.weight"]
        near = table[len(table) // 2 - length + 1 : len(table) // 2 + length]
        norm = self.frozen["LayerNorm.weight"], self.frozen["LayerNorm.bias"]
        near = functional.layer_norm(near, (WIDTH,), *norm, self.shape.epsilon)[None]
        places = torch.arange(length)
        index = (places[:, None] - places + length - 1).expand(*query.shape[:3], length)
        keys = self._heads(f"{name}.attention.self.key", near)[0]
        queries = self._heads(f"{name}.attention.self.query", near)[0]
        to_key = torch.einsum("bhtd,hrd->bhtr", query, keys).gather(-1, index)
        to_query = torch.einsum("bhtd,hrd->bhtr", key, queries).gather(-1, index.mT)
        return to_key + to_query.mT

    def _heads(self, name: str, states: Tensor) -> Tensor:
        return self._linear(name, states).unflatten(-1, (self.shape.heads, -1)).transpose(1, 2)

    def _linear(self, name: str, states: Tensor) -> Tensor:
        bias, down, up = (self.trained[f"{name}.{p}"].bfloat16() for p in ("bias", "down", "up"))
        published = functional.linear(states, self.frozen[f"{name}.weight"], bias)
        return published + functional.linear(functional.linear(states, down), up)

    def _norm(self, name: str, states: Tensor) -> Tensor:
        weight, bias = self.trained[f"{name}.weight"], self.trained[f"{name}.bias"]
        return functional.layer_norm(states, (WIDTH,), weight, bias, self.shape.epsilon)

    def _train(self, name: str, value: Tensor) -> None:
        self.trained[name] = nn.Parameter(value)


def _padded(rows: Iterable[list[int]]) -> Tensor:
    tensors = [torch.tensor(row, dtype=torch.long) for row in rows]
    return nn.utils.rnn.pad_sequence(tensors, batch_first=True)
