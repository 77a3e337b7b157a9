"""The pretrained models that ours are tuned from, and where their files are."""

from dataclasses import dataclass
from pathlib import Path

WEIGHTS = "model.safetensors"


class ModelUnavailable(Exception):
    """A model's files could not be found, fetched or opened."""


@dataclass(frozen=True)
class Published:
    name: str  # Of its graph. The two encoders have one shape.
    repository: str
    revision: str
    tokenizer: str
    weights_sha256: str

    def locate(self, file: str, folder: str = "", *, download: bool = False) -> Path:
        """The file in `folder` if one is given, or else in the hub client's cache."""
        if folder:
            return Path(folder, self.repository.partition("/")[2], file)
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(self.repository, file, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        return Path(
            hf_hub_download(
                self.repository, file, revision=self.revision, local_files_only=not download
            )
        )


ENCODER = Published(
    name="encoder",
    repository="ibm-granite/granite-embedding-107m-multilingual",
    revision="d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    tokenizer="sentencepiece.bpe.model",
    weights_sha256="ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
)
ENGLISH_PAIRS = Published(
    name="english_pairs",
    repository="cross-encoder/nli-deberta-v3-xsmall",
    revision="a150876415327c80daeff35ca6f68f5ed8cf5c24",
    tokenizer="tokenizer.json",
    weights_sha256="4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
)
ENGLISH_ENCODER = Published(
    name="encoder",
    repository="sentence-transformers/all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    tokenizer="tokenizer.json",
    weights_sha256="53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
)
ALL = (ENCODER, ENGLISH_PAIRS, ENGLISH_ENCODER)
