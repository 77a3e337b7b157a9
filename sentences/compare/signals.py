"""The signs that two facts are about one thing, or about two."""

import re
from difflib import SequenceMatcher

from sentences.claims import Claim, idea
from sentences.wording import LEXICON, Kind, listed, stems

_ADDITIONS = listed("additions")
_CHANGES = listed("changes")
_OTHERS = stems(LEXICON["others"])
_MANY_VALUED = stems(LEXICON["many_valued"])
_RIVALS = [stems(group) for group in LEXICON["rivals"]]
_ATTRIBUTES = [re.compile(pattern) for pattern in LEXICON["attributes"].values()]
_CHANGE_PHRASES = re.compile(
    r"\b(no longer|any more|these days|from now|going forward|used to|(gave|given) up|back to"
    r"|again|ya no|nicht mehr|ne \w+ plus|new|as of)\b"
)
_SOLE = frozenset({"favourite", "main", "primary", "default", "preferred", "only", "current"})


def signals(new: Claim, known: Claim, closeness: float) -> dict[str, float]:
    """Each sign's strength from 0 to 1. `closeness` is how alike the two are in meaning."""
    shared = new.ideas & known.ideas
    overlap = len(shared) / max(1, min(len(new.ideas), len(known.ideas)))
    changed = _has(new, _CHANGES) or bool(_CHANGE_PHRASES.search(_plain(new)))
    gaps = _gaps(new, known)
    one_gap = gaps == 1 and bool(shared)
    many_valued = _is_many_valued(new) and _is_many_valued(known)
    return {
        "closeness": closeness,
        "very_close": max(0.0, closeness - 0.7) / 0.3,
        "overlap": overlap,
        "adds_nothing": new.ideas <= known.ideas,
        "changed": changed,
        "changed_and_close": changed * closeness,
        "added": _has(new, _ADDITIONS),
        "same_attribute": any(
            pattern.search(_plain(new)) and pattern.search(_plain(known)) for pattern in _ATTRIBUTES
        ),
        "denies": bool(new.disputes(known)) * overlap,
        "opposite": new.opposes(known),
        "rivals": _name_rivals(new, known),
        "other_number": _differ(new, known, Kind.NUMBER, Kind.DATE) * overlap,
        "other_name": _differ(new, known, Kind.NAME, Kind.LANGUAGE) * overlap,
        "one_gap": one_gap,
        "one_gap_in_sole_value": one_gap and _states_sole_value(known),
        "several_gaps": gaps > 1,
        "many_valued": many_valued and not new.ideas <= known.ideas and not new.disputes(known),
        "other_subject": _subject(new) != _subject(known),
        "other_occasion": _occasions_differ(new, known),
        "length": min(1.0, min(len(new.content), len(known.content)) / 12),
    }


def _plain(claim: Claim) -> str:
    return " ".join(word.text for word in claim.words)


def _has(claim: Claim, markers: frozenset[str]) -> bool:
    return any(word.text in markers for word in claim.words)


def _gaps(new: Claim, known: Claim) -> int:
    """In how many places each has words of its own, once the two are lined up."""
    ours, theirs = ([idea(word) for word in claim.content] for claim in (new, known))
    return sum(step[0] == "replace" for step in SequenceMatcher(None, ours, theirs).get_opcodes())


def _differ(new: Claim, known: Claim, *kinds: Kind) -> bool:
    return bool(new.details(*kinds) - known.stems and known.details(*kinds) - new.stems)


def _name_rivals(new: Claim, known: Claim) -> bool:
    ours, theirs = new.stems - known.stems, known.stems - new.affirmed
    return any(group & ours and group & theirs for group in _RIVALS)


def _is_many_valued(claim: Claim) -> bool:
    return any(word.stem in _MANY_VALUED for word in claim.words[:4])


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
            return Claim(claim.words[at + 1 :]).ideas
    return frozenset()
