"""The signs that two facts are about one thing, or about two."""

import re
from collections.abc import Set
from difflib import SequenceMatcher

from sentences.claims import Claim, idea
from sentences.wording import DETAILS, LEXICON, Kind, listed, stems

_ADDITIONS = listed("additions")
_CHANGES = listed("changes")
_OTHERS = stems(LEXICON["others"])
_MANY_VALUED = stems(LEXICON["many_valued"])
_RIVALS = [stems(group) for group in LEXICON["rivals"]]
_VALUES = stems(" ".join(LEXICON["rivals"] + LEXICON["opposites"]))
_LIGHT = Claim.of(LEXICON["light_words"]).ideas | Claim.of(LEXICON["changes"]).ideas
_ATTRIBUTES = [re.compile(pattern) for pattern in LEXICON["attributes"].values()]
_CHANGE_PHRASES = re.compile(
    r"\b(no longer|any more|these days|from now|going forward|used to|(gave|given) up|back to"
    r"|again|ya no|nicht mehr|ne \w+ plus|new|as of)\b"
)
_SOLE = frozenset({"favourite", "main", "primary", "default", "preferred", "only", "current"})


def signals(new: Claim, known: Claim, closeness: float) -> dict[str, float]:
    """Each sign's strength from 0 to 1. `closeness` is how alike the two are in meaning."""
    overlap = _overlap(new.ideas - _LIGHT, known.ideas - _LIGHT)
    ours, theirs = _frame(new), _frame(known)
    kinship = max(closeness, overlap)
    changed = _has(new, _CHANGES) or bool(_CHANGE_PHRASES.search(new.plain))
    other_number = _differ(new, known, Kind.NUMBER, Kind.DATE)
    other_name = _differ(new, known, Kind.NAME, Kind.LANGUAGE)
    opposite, rivals = new.opposes(known), _name_rivals(new, known)
    other_value = other_number or other_name or opposite or rivals
    many_valued = _lists_another(new, known)
    gaps = _gaps(new, known)
    return {
        "closeness": closeness,
        "very_close": max(0.0, closeness - 0.7) / 0.3,
        "far": max(0.0, 0.35 - closeness) / 0.35,
        "overlap": overlap,
        "frame_overlap": _overlap(ours, theirs),
        "adds_nothing": new.ideas - _LIGHT <= known.ideas,
        "changed": changed * kinship,
        "added": _has(new, _ADDITIONS),
        "same_attribute": any(
            pattern.search(new.plain) and pattern.search(known.plain) for pattern in _ATTRIBUTES
        ),
        "denies": bool(new.disputes(known)) * overlap,
        "opposite": opposite,
        "rivals": rivals,
        "other_number": other_number * kinship,
        "other_name": other_name * kinship,
        "only_value_differs": (other_value and not many_valued)
        * (ours <= theirs or theirs <= ours)
        * kinship,
        "same_values": bool(_values(new)) and _values(new) == _values(known),
        "one_value_only": bool(_values(new)) != bool(_values(known)),
        "one_gap_in_sole_value": gaps == 1 and bool(overlap) and _states_sole_value(known),
        "several_gaps": gaps > 1,
        "many_valued": many_valued,
        "other_subject": _subject(new) != _subject(known),
        "other_occasion": _occasions_differ(new, known),
        "words_of_their_own": min(1.0, min(len(ours - theirs), len(theirs - ours)) / 6),
    }


def _overlap(ours: Set[str], theirs: Set[str]) -> float:
    return len(ours & theirs) / max(1, min(len(ours), len(theirs)))


def _has(claim: Claim, markers: frozenset[str]) -> bool:
    return any(word.text in markers for word in claim.words)


def _values(claim: Claim) -> set[str]:
    return {idea(word) for word in claim.content if word.kind in DETAILS or word.stem in _VALUES}


def _frame(claim: Claim) -> frozenset[str]:
    """What a fact is about, less what it says of it: "stand-up" in "Stand-up is at 9"."""
    return claim.ideas - _values(claim) - _LIGHT


def _gaps(new: Claim, known: Claim) -> int:
    """In how many places each has words of its own, once the two are lined up."""
    ours, theirs = ([idea(word) for word in claim.content] for claim in (new, known))
    return sum(step[0] == "replace" for step in SequenceMatcher(None, ours, theirs).get_opcodes())


def _differ(new: Claim, known: Claim, *kinds: Kind) -> bool:
    return bool(new.details(*kinds) - known.stems and known.details(*kinds) - new.stems)


def _name_rivals(new: Claim, known: Claim) -> bool:
    ours, theirs = new.stems - known.stems, known.stems - new.affirmed
    return any(group & ours and group & theirs for group in _RIVALS)


def _lists_another(new: Claim, known: Claim) -> bool:
    """Whether each gives an object of its own to a verb that takes many."""
    ours, theirs = _objects(new), _objects(known)
    return bool(ours and theirs and ours[0] not in theirs and theirs[0] not in ours)


def _objects(claim: Claim) -> list[str]:
    for at, word in enumerate(claim.words[:5]):
        if word.stem in _MANY_VALUED:
            after = Claim(claim.words[at + 1 :]).content
            return [idea(word) for word in after if word.kind is not Kind.NUMBER]
    return []


def _states_sole_value(claim: Claim) -> bool:
    return any(word.form in _SOLE for word in claim.words) or any(
        word.text in {"is", "are"} for word in claim.words[1:]
    )


def _subject(claim: Claim) -> frozenset[str]:
    return frozenset(word.stem for word in claim.content[:2]) & _OTHERS


def _occasions_differ(new: Claim, known: Claim) -> bool:
    ours, theirs = _occasion(new), _occasion(known)
    return bool(ours and theirs and ours.isdisjoint(theirs))


def _occasion(claim: Claim) -> frozenset[str]:
    """The words that say what a fact holds for: "for scripts", "when travelling"."""
    for at, word in enumerate(claim.words):
        if word.text in {"for", "when", "during", "while"}:
            rest = Claim(claim.words[at + 1 :])
            return rest.ideas - rest.details(*DETAILS)
    return frozenset()
