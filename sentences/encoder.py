"""The sentence model, run in process with ONNX Runtime."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
MAX_TOKENS = 256

Vector = NDArray[np.float32]


class EncoderUnavailable(Exception):
    """The model's files could not be found, fetched or opened."""


class Encoder:
    def __init__(self, name: str, weights: Path, tokenizer: Path) -> None:
        self.name = name
        self._files = (weights, tokenizer)
        self.tokenizer = Tokenizer.from_file(str(tokenizer))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        # Requests run side by side; a thread pool for each sentence only adds contention.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            weights, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the model's files, the same whichever name or folder they came from."""
        digest = hashlib.sha256()
        for path in self._files:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def encode_tokens(self, text: str) -> Vector:
        """One row for each token of the text."""
        ids = np.array([self.tokenizer.encode(text).ids], dtype=np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        return self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]

    def encode(self, text: str) -> Vector:
        """The text's meaning as a unit vector."""
        return pool(self.encode_tokens(text))

    def encode_many(self, texts: Sequence[str]) -> Vector:
        # One at a time: in a batch, int8 scaling makes each vector depend on its neighbours.
        return np.stack([self.encode(text) for text in texts])


def pool(tokens: Vector) -> Vector:
    mean = tokens.mean(axis=0)
    return mean / np.linalg.norm(mean)


def load(model: str = DEFAULT_MODEL, *, download: bool = False) -> Encoder:
    """Open a model from a folder, or by hub name from the hub client's cache."""
    try:
        return Encoder(
            model, _locate(model, WEIGHTS, download), _locate(model, TOKENIZER, download)
        )
    except Exception as error:  # The hub, tokenizer and runtime share no narrower base class.
        raise EncoderUnavailable(f"{model}: {error}") from error


def _locate(model: str, name: str, download: bool) -> Path:
    if Path(model).is_dir():
        return Path(model, name)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(model, name), str):
        return Path(cached)
    return Path(hf_hub_download(model, name, local_files_only=not download))
