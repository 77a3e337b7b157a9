"""Whether two facts say the very same thing. A restatement is dropped, so no score decides it."""

from collections.abc import Sequence

from sentences.claims import Claim
from sentences.compare.rewording import reworded
from sentences.wording import LEXICON, Kind, Word, listed

_FILLERS = listed("fillers") | {"also", "still"}
# To like short replies, to want them and to prefer them are one wish. It is not so of a dog.
_SETTINGS = frozenset({"reply", "summaries", "explanations", "mode", "units"})
_WISHES = frozenset({"like", "want", "wants", "prefers"})
_SYNONYMOUS = frozenset(group.split()[0] for group in LEXICON["synonyms"])
_SUBJECTS = frozenset({"i", "we", "he", "she", "they", "person", "我"})
_COPULAS = frozenset({"is", "are"})
_PRONOUNS = [{"he", "him", "his"}, {"she", "her"}, {"they", "them", "their"}]
_OPENING_PREPOSITIONS = frozenset({"on", "in", "at", "for", "during", "when", "after", "before"})


def restates(new: Claim, known: Claim) -> bool:
    """Whether they differ only in spelling, synonyms, filler or a harmless turn of phrase."""
    if not new.content:
        return new.plain == known.plain
    ours, theirs = _pronouns(new), _pronouns(known)
    if ours and theirs and ours != theirs:
        return False
    if new.details(Kind.DATE) != known.details(Kind.DATE):
        return False
    return not _phrasings(new).isdisjoint(_phrasings(known))


def _pronouns(claim: Claim) -> list[int]:
    texts = {word.text for word in claim.words}
    return [index for index, pronouns in enumerate(_PRONOUNS) if texts & pronouns]


def _phrasings(claim: Claim) -> set[tuple[str, ...]]:
    words = claim.words
    if words and words[-1].kind is Kind.PAUSE:
        words = words[:-1]
    return _orders(words) | _orders(reworded(words))


def _orders(words: Sequence[Word]) -> set[tuple[str, ...]]:
    """The words as they stand, and turned about "is", "On Fridays," or "in Spanish"."""
    texts = [word.text for word in words]
    turned: list[tuple[str, ...]] = []
    for at in [at for at, text in enumerate(texts) if text in _COPULAS][:1]:
        # The "is" stays, or "Manager is Imogen" would turn into "Is Imogen's manager".
        one, other = sorted([_skeleton(words[:at]), _skeleton(words[at + 1 :])])
        turned.append((*one, "is", *other))
    if "," in texts and texts[0] in _OPENING_PREPOSITIONS:
        at = texts.index(",")
        turned.append(_skeleton(words[at + 1 :]) + _skeleton(words[:at]))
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
        elif word.text == "on" and forms[-1:] in (["work"], ["works"]) and _is_name(words, at + 1):
            forms.append("on")  # To work on Slack is not to work at Slack.
        elif word.kind is Kind.NAME or not (word.kind is Kind.PAUSE or word.text in _FILLERS):
            # A final "s" is grammar on the opening verb. Later on it may be a plural or a name.
            inflected = forms and word.kind is Kind.CONTENT and word.form not in _SYNONYMOUS
            forms.append(word.text if inflected else word.form)
    if not _SETTINGS.isdisjoint(forms):
        return tuple("prefer" if form in _WISHES else form for form in forms)
    return tuple(forms)


def _is_name(words: Sequence[Word], at: int) -> bool:
    return at < len(words) and words[at].kind is Kind.NAME
