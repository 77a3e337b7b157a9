"""Whether two facts say the very same thing. A restatement is dropped, so no score decides it."""

from collections.abc import Sequence

from sentences.claims import Claim
from sentences.wording import LEXICON, Kind, Word, listed

_FILLERS = listed("fillers") | {"also", "still"}
_REPLY = "reply"
_WISHES = frozenset({"like", "want"})
_SYNONYMOUS = frozenset(group.split()[0] for group in LEXICON["synonyms"])
_SUBJECTS = frozenset({"i", "we", "he", "she", "they", "person", "我"})
_COPULAS = frozenset({"is", "are"})
_PRONOUNS = [{"he", "him", "his"}, {"she", "her"}, {"they", "them", "their"}]
_OPENING_PREPOSITIONS = frozenset({"on", "in", "at", "for", "during", "when", "after", "before"})


def restates(new: Claim, known: Claim) -> bool:
    """Whether they differ only in spelling, synonyms, filler or a harmless turn of order."""
    if not new.content:
        return new.plain == known.plain
    ours, theirs = _pronouns(new), _pronouns(known)
    if ours and theirs and ours != theirs:
        return False
    return not _phrasings(new.words).isdisjoint(_phrasings(known.words))


def _pronouns(claim: Claim) -> list[int]:
    texts = {word.text for word in claim.words}
    return [index for index, pronouns in enumerate(_PRONOUNS) if texts & pronouns]


def _phrasings(words: Sequence[Word]) -> set[tuple[str, ...]]:
    """The words as they stand, and turned about "is", "On Fridays," or "in Spanish"."""
    if words and words[-1].kind is Kind.PAUSE:
        words = words[:-1]
    texts = [word.text for word in words]
    hinges = [at for at, text in enumerate(texts) if text in _COPULAS][:1]
    if "," in texts and texts[0] in _OPENING_PREPOSITIONS:
        hinges.append(texts.index(","))
    turned = [_skeleton(words[at + 1 :]) + _skeleton(words[:at]) for at in hinges]
    if len(words) > 3 and texts[-2] == "in" and words[-1].kind is Kind.LANGUAGE:
        turned.append(_skeleton([*words[:-3], words[-1], words[-3]]))
    return {_skeleton(words), *turned}


def _skeleton(words: Sequence[Word]) -> tuple[str, ...]:
    forms: list[str] = []
    for at, word in enumerate(words):
        if not forms and word.text in _SUBJECTS:
            continue
        if word.text == "her" and any(later.kind is Kind.CONTENT for later in words[at + 1 :][:1]):
            continue
        if word.text in {"a", "an"} and forms[-1:] == ["has"]:
            forms.append("1")
        elif word.kind is Kind.NAME or not (word.kind is Kind.PAUSE or word.text in _FILLERS):
            # A final "s" is grammar on the opening verb. Later on it may be a plural or a name.
            inflected = forms and word.kind is Kind.CONTENT and word.form not in _SYNONYMOUS
            forms.append(word.text if inflected else word.form)
    if _REPLY in forms:  # To like short replies, to want them and to prefer them are one wish.
        return tuple("prefer" if form in _WISHES else form for form in forms)
    return tuple(forms)
