"""A tuned network, run on the CPU by ONNX Runtime."""

from collections.abc import Sequence

import numpy as np
import onnxruntime

from sentences.models import weights
from sentences.models.published import Published
from sentences.models.vocabulary import marks
from sentences.models.weights import TRAINED, Floats, PublishedWeights


class Embeddings:
    """Most of a model's size. Tuning leaves it alone, so its adapters share one copy."""

    def __init__(self, source: PublishedWeights) -> None:
        self._rows, self._scales = source.words()
        self._positions = source.positions()

    def words(self, ids: Sequence[int]) -> Floats:
        index = np.asarray(ids, np.intp)
        return self._rows[index] * self._scales[index, None]

    def placed(self, ids: Sequence[int]) -> Floats:
        return self.words(ids) + self._positions[: len(ids)]


class Network:
    def __init__(
        self, published: Published, source: PublishedWeights, embeddings: Embeddings, job: str
    ) -> None:
        adapter = weights.adapter(job)
        self._embeddings = embeddings
        self._head, self._bias = adapter["head.weight"].T, adapter["head.bias"]
        self._marks = adapter["marks"]
        merged = source.merged(adapter)
        options = onnxruntime.SessionOptions()
        # Requests run side by side; a thread pool for each sentence only adds contention.
        options.intra_op_num_threads = 1
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, merged.values()))
        options.add_external_initializers(list(merged), values)
        self._session = onnxruntime.InferenceSession(
            TRAINED / f"{published.name}.onnx", options, providers=["CPUExecutionProvider"]
        )

    def each(self, ids: Sequence[int]) -> Floats:
        """A row of outputs for each token."""
        return self._states(ids) @ self._head + self._bias

    def first(self, ids: Sequence[int]) -> Floats:
        """The outputs of the start marker, which stands for the whole text."""
        return self._states(ids)[0] @ self._head + self._bias

    def mean(self, ids: Sequence[int]) -> Floats:
        return self._states(ids).mean(axis=0) @ self._head + self._bias

    def _states(self, ids: Sequence[int]) -> Floats:
        # One text at a time: in a batch, int8 scaling makes each result depend on its neighbours.
        embedded = self._embeddings.placed(ids) + self._marks[np.array(marks(ids), np.intp)]
        return self._session.run(None, {"embedded": embedded})[0]
