"""Export a sentence-transformers model to a folder that MEMORYADMIN_MODEL can name.

Run it in an environment of its own; the server never needs these packages:

    pip install torch transformers onnx onnxruntime
    python benchmarks/export_model.py \
        sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 models/multilingual
"""

import argparse
import tempfile
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModel, AutoTokenizer


class TokenVectors(torch.nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = AutoModel.from_pretrained(name, attn_implementation="eager")

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state


def export(name: str, folder: Path) -> None:
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    tokenizer = AutoTokenizer.from_pretrained(name)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    sample = tokenizer("Prefers replies in Spanish.", return_tensors="pt")
    inputs = ["input_ids", "attention_mask"]
    with tempfile.TemporaryDirectory() as scratch:
        unquantized = Path(scratch, "model.onnx")
        torch.onnx.export(
            TokenVectors(name).eval(),
            tuple(sample[key] for key in inputs),
            unquantized,
            input_names=inputs,
            output_names=["tokens"],
            dynamic_axes={key: {0: "batch", 1: "length"} for key in [*inputs, "tokens"]},
            dynamo=False,
        )
        quantize_dynamic(
            unquantized,
            folder / "onnx" / "model_quantized.onnx",
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Export a sentence model as int8 ONNX.")
    parser.add_argument("model", help="a hub name")
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    export(arguments.model, arguments.folder)
