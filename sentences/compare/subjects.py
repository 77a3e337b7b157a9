"""Facts about one thing, such as "the company", look alike whatever they say of it."""

from collections.abc import Sequence

from sentences.claims import LIGHT, VERBS, Claim, idea
from sentences.wording import DETAILS, MEANINGFUL, Kind, Word

_DETERMINERS = frozenset({"the", "our", "this", "their", "all"})
_AUXILIARIES = frozenset({"is", "are", "was", "were", "has", "have", "must", "should", "can"})
_LONGEST_SUBJECT = 3


def lone_subject(new: Claim, known: Claim) -> frozenset[str]:
    """The subject that two facts share, if what they say of it has nothing in common."""
    subject = _shared_subject(new, known)
    if not subject:
        return subject
    ours, theirs = (
        Claim([word for word in claim.content if word.stem not in subject])
        for claim in (new, known)
    )
    alike = _verb(ours) == _verb(theirs) or (ours.ideas & theirs.ideas) - LIGHT
    return frozenset() if alike else subject


def _shared_subject(new: Claim, known: Claim) -> frozenset[str]:
    """The subject of either, if the other names it early on too."""
    subjects = [
        subject
        for one, other in ((new, known), (known, new))
        if (subject := _subject(one.words)) <= {word.stem for word in other.content[:3]}
    ]
    return max(subjects, key=len, default=frozenset())


def _subject(words: Sequence[Word]) -> frozenset[str]:
    """The opening noun phrase: "support team" in "The support team meets on Mondays"."""
    determined = bool(words) and words[0].text in _DETERMINERS
    words = words[determined:]
    if not words or words[0].kind not in MEANINGFUL:
        return frozenset()
    if not determined and words[0].stem in VERBS:
        return frozenset()
    for at, word in enumerate(words[1 : _LONGEST_SUBJECT + 1], start=1):
        if word.kind not in MEANINGFUL and not (determined or word.text in _AUXILIARIES):
            break
        if _ends_subject(words, at):
            return frozenset(word.stem for word in words[:at])
    return frozenset()


def _ends_subject(words: Sequence[Word], at: int) -> bool:
    word = words[at]
    if word.kind not in MEANINGFUL or word.text in _AUXILIARIES or _is_inflected(words[at - 1]):
        return True
    # In "pull requests are" the "s" makes a plural, and in "the team meets" a verb.
    before_verb = any(
        later.text in _AUXILIARIES or (later.kind is Kind.CONTENT and later.text in VERBS)
        for later in words[at + 1 : at + 2]
    )
    return _is_inflected(word) and not before_verb


def _is_inflected(word: Word) -> bool:
    return word.kind is Kind.CONTENT and word.text.endswith(("s", "ed")) and word.text[-2:] != "ss"


def _verb(predicate: Claim) -> str | Kind | None:
    """The first word. In "is Friday" and "is Monday" that is a value, and its kind is compared."""
    return next(
        (word.kind if word.kind in DETAILS else idea(word) for word in predicate.words), None
    )
