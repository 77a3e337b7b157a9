"""Turning one or two texts into a model's token ids."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

# DeBERTa's relative positions are exact up to this distance, and our graph relies on that.
MAX_TOKENS = 128
# More characters than this never fit, so they are not tokenised.
_MAX_CHARACTERS = MAX_TOKENS * 16


def marks(ids: Sequence[int]) -> list[int]:
    """For each token, 2 if it is in the second text, plus 1 if the other text has it too.

    Each mark has a trained embedding. Small models are otherwise slow to see a changed name.
    """
    middle = ids.index(ids[-1]) + 1
    first, second = ids[:middle], ids[middle:]
    in_both = set(first) & set(second)
    return [token in in_both for token in first] + [2 + (token in in_both) for token in second]


class Vocabulary(ABC):
    start: int
    end: int

    @abstractmethod
    def pieces(self, text: str) -> list[int]: ...

    def ids(self, first: str, second: str = "", *, most: int = MAX_TOKENS) -> list[int]:
        """Both texts between their markers. If they do not fit, the longer one is cut first."""
        one, two = self.pieces(first[:_MAX_CHARACTERS]), self.pieces(second[:_MAX_CHARACTERS])
        room = most - 2 - bool(two)
        one = one[: max(room - len(two), room // 2)]
        two = two[: room - len(one)]
        return [self.start, *one, self.end, *([*two, self.end] if two else ())]


class MultilingualVocabulary(Vocabulary):
    """XLM-RoBERTa's. SentencePiece holds it in 55 MB, where `tokenizers` takes 270."""

    start, end, unknown = 0, 2, 3

    def __init__(self, path: Path) -> None:
        self._processor = SentencePieceProcessor(model_file=str(path))

    def pieces(self, text: str) -> list[int]:
        return self._renumbered(self._processor.encode(text))

    def located_pieces(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """Each piece's id, and where it starts and ends in the text."""
        found = self._processor.encode(text, return_type="offset_mapping")
        return self._renumbered(found["ids"]), found["offsets"]

    def _renumbered(self, ids: list[int]) -> list[int]:
        # The model numbers pieces one higher than SentencePiece does, the unknown piece apart.
        return [piece + 1 if piece else self.unknown for piece in ids]


class EnglishVocabulary(Vocabulary):
    """DeBERTa's, or MiniLM's."""

    def __init__(self, path: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(path))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.start, self.end = self._tokenizer.encode("").ids

    def pieces(self, text: str) -> list[int]:
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        # A person who types "[SEP]" must not end the text for the model.
        return [piece for piece in ids if piece not in (self.start, self.end)]

    def spelling(self, piece: int) -> str:
        return self._tokenizer.id_to_token(piece) or ""
