"""The yardstick for model work: one sentence through int8 MiniLM-L6, as most peers would run it."""

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from sentences.models.network import onnxruntime  # Imported there with its telemetry off.

MODEL = "Xenova/all-MiniLM-L6-v2"


class FloorEncoder:
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self._tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            hf_hub_download(MODEL, "onnx/model_quantized.onnx"), options
        )

    def encode(self, text: str) -> np.ndarray:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        return self._session.run(None, feed)[0][0].mean(axis=0)
