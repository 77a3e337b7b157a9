"""Whether a person's own turn shows a fact."""

import re
from enum import StrEnum

from sentences import language, pairs, particulars
from sentences.models.loading import Models
from sentences.normalise import fold
from sentences.passages import sentences_of
from sentences.words import terms

CLEAR_YES = 0.6
CLEAR_NO = 0.05
# A turn up to this long is read whole. Of a longer one, only the likeliest few passages are.
WHOLE = 380
PASSAGES_READ = 3
OPENING = 80
QUESTION = 200

_QUOTE_MARKS = re.compile("[\"'`«»‹›「」『』]")


class Support(StrEnum):
    YES = "yes"
    DOUBT = "doubt"
    NO = "no"
    UNKNOWN = "unknown"  # The language is one in which the models cannot vouch for it.


def support(models: Models, turn: str, fact: str, asked: str = "") -> Support:
    """`asked` is the assistant's turn just before, which gives a short answer its meaning."""
    english = language.is_english(models, fact) and language.is_english(
        models, f"{asked[-QUESTION:]} {turn}"
    )
    texts = [pairs.PERSON + passage for passage in _passages(turn, fact)]
    if asked:
        question = " ".join(sentences_of(asked)[-2:])[-QUESTION:]
        texts.append(f"{pairs.QUESTION}{question} {pairs.PERSON}{turn[:QUESTION]}")
    chance = 0.0
    for text in texts:
        chance = max(chance, pairs.ask(models, text, fact, english=english).shows)
        if chance >= CLEAR_YES:
            break
    if not english:
        return Support.UNKNOWN if chance >= CLEAR_NO else Support.DOUBT
    if chance >= CLEAR_YES:
        return Support.DOUBT if _changes_a_number(f"{asked} {turn}", fact) else Support.YES
    return Support.DOUBT if chance >= CLEAR_NO else Support.NO


def quotes(turn: str, quote: str) -> bool:
    """Whether the turn holds the quotation, apart from case, spacing and quote marks."""
    wanted = _unquoted(quote).rstrip(".。")
    # "like it" is no quotation of "dislike it", nor "15" of "150".
    whole = (
        rf"(?<![a-z0-9]){re.escape(wanted)}(?![a-z0-9])" if wanted.isascii() else re.escape(wanted)
    )
    return bool(wanted) and bool(re.search(whole, _unquoted(turn)))


def _unquoted(text: str) -> str:
    return " ".join(_QUOTE_MARKS.sub("", fold(text)).split())


def _changes_a_number(said: str, fact: str) -> bool:
    """Whether both have long numbers, and the fact's are not the ones said. Times may be put
    another way, so short numbers are left to the model."""
    ours, theirs = (
        {digits for n in particulars.numbers(text) if len(digits := n.replace(",", "")) > 2}
        for text in (fact, said)
    )
    return bool(theirs) and any(":" not in number for number in ours - theirs)


def _passages(turn: str, fact: str) -> list[str]:
    """Each comes after the turn's opening, which may say that what follows is someone else's."""
    if len(turn) <= WHOLE:
        return [turn]
    every, wanted = list(dict.fromkeys(sentences_of(turn))), set(terms(fact))
    shared = [len(wanted.intersection(terms(sentence))) for sentence in every]
    last = len(every) - 1
    # Among equals the ends come first: an aside opens or closes a long message.
    order = sorted(range(len(every)), key=lambda at: (-shared[at], min(at, last - at)))
    return [
        " ".join([every[0][:OPENING], every[at - 1][-OPENING:], every[at]][-min(at + 1, 3) :])
        for at in order[:PASSAGES_READ]
    ]
