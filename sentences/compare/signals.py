"""The signs that two facts are about one thing, or about two."""

import re
from collections.abc import Set
from difflib import SequenceMatcher

from sentences.claims import LIGHT, OTHERS, RIVALS, Claim, idea
from sentences.compare.subjects import lone_subject
from sentences.wording import DETAILS, LEXICON, Kind, listed, stems

# About how much of a cosine two facts owe to naming the same person or thing.
SUBJECT_LIFT = 0.3
LONG_SUBJECT_LIFT = 0.45

_PAST = listed("irregular_past")
_MUSING = stems(LEXICON["musing"])
_ADDITIONS = listed("additions")
_CHANGES = listed("changes")
_BEGINNINGS = listed("beginnings")
_MANY_VALUED = stems(LEXICON["many_valued"])
_CHOICES = [stems(choice) for choice in LEXICON["rivals"] + LEXICON["opposites"]]
_VALUES = frozenset[str]().union(*_CHOICES)
_EMPTY = LIGHT | Claim.of(LEXICON["changes"]).ideas
_ATTRIBUTES = [re.compile(pattern) for pattern in LEXICON["attributes"].values()]
_CHANGE_PHRASES = re.compile(
    r"\b(no longer|any more|these days|from now|going forward|used to|(gave|given) up|back to"
    r"|again|ya no|nicht mehr|ne \w+ plus|as of)\b"
)
_SOLE = frozenset({"favourite", "main", "primary", "default", "preferred", "only", "current"})


def signals(new: Claim, known: Claim, closeness: float) -> dict[str, float]:
    """Each sign's strength from 0 to 1. `closeness` is how alike the two are in meaning."""
    if actor := _shared_actor(new, known):
        new, known = new.without(actor), known.without(actor)
    subject = frozenset() if actor else lone_subject(new, known)
    if actor or subject:
        lift = SUBJECT_LIFT if len(subject) < 2 else LONG_SUBJECT_LIFT
        closeness = max(0.0, closeness - lift) / (1 - lift)
    empty = _EMPTY | {idea(word) for word in new.content if word.stem in subject}
    overlap = _overlap(new.ideas - empty, known.ideas - empty)
    ours, theirs = _frame(new) - empty, _frame(known) - empty
    our_kinds, their_kinds = _kinds_of_value(new), _kinds_of_value(known)
    other_kind = bool(our_kinds and their_kinds and not our_kinds & their_kinds)
    kinship = max(closeness, overlap)
    changed = _has(new, _CHANGES) or bool(_CHANGE_PHRASES.search(new.plain))
    other_number = _differ(new, known, Kind.NUMBER, Kind.DATE)
    other_name = _differ(new, known, Kind.NAME, Kind.LANGUAGE)
    many_valued = _lists_another(new, known) and not changed
    opposite, rivals = new.opposes(known), _name_rivals(new, known) and not many_valued
    gaps = _gaps(new, known)
    other_subject = _subject(new) != _subject(known)
    return {
        "closeness": closeness,
        "very_close": max(0.0, closeness - 0.7) / 0.3,
        "far": max(0.0, 0.35 - closeness) / 0.35,
        "overlap": overlap,
        "same_actor": bool(actor),
        "both_past": not changed and _is_past(new) and _is_past(known),
        "feelings": _is_musing(new) or _is_musing(known),
        "frame_overlap": _overlap(ours, theirs),
        "adds_nothing": new.ideas - _EMPTY <= known.ideas,
        "changed": changed * kinship,
        "began": _has(new, _BEGINNINGS) * kinship,
        "added": _has(new, _ADDITIONS) or "as well" in new.plain,
        "same_attribute": _share_attribute(new, known) and not other_subject,
        "denies": bool(new.disputes(known)) * overlap,
        "opposite": opposite,
        "rivals": rivals,
        "other_number": other_number * kinship,
        "other_name": other_name * kinship,
        "same_values": bool(_values(new)) and _values(new) == _values(known),
        "one_value_only": bool(_values(new)) != bool(_values(known)),
        "one_gap_in_sole_value": gaps == 1 and overlap >= 1 / 3 and _states_sole_value(known),
        "several_gaps": gaps > 1,
        "many_valued": many_valued,
        "other_subject": other_subject,
        "other_thing": _things_differ(new, known),
        "other_occasion": _occasions_differ(new, known),
        "much_unshared": min(1.0, max(0, len(ours ^ theirs) - 5) / 8),
        "only_subject_same_kind": bool(subject and our_kinds & their_kinds),
        "other_kind_of_value": other_kind,
        "other_kind_when_close": other_kind * kinship,
    }


def _shared_actor(new: Claim, known: Claim) -> str | None:
    for one, other in ((new, known), (known, new)):
        if any(word.text == one.actor for word in other.words):
            return one.actor
    return None


def _share_attribute(new: Claim, known: Claim) -> bool:
    # Late in a long sentence, an attribute is only mentioned in passing.
    ours, theirs = (Claim(claim.words[:10]).plain for claim in (new, known))
    return any(pattern.search(ours) and pattern.search(theirs) for pattern in _ATTRIBUTES)


def _is_past(claim: Claim) -> bool:
    opening = [word.text for word in claim.words if word.kind is not Kind.GRAMMAR][:1]
    return any(text in _PAST or re.fullmatch(r"\w{2,}[^e]ed", text) for text in opening)


def _is_musing(claim: Claim) -> bool:
    return any(word.stem in _MUSING for word in claim.content[:2])


def differs_in_one_detail(new: Claim, known: Claim) -> bool:
    """Whether the two are the same but for a number, day or name that can have only one value."""
    if len(new.content) != len(known.content) or len(new.content) < 2:
        return False
    pairs = zip(new.content, known.content, strict=True)
    changed = [{ours.kind, theirs.kind} for ours, theirs in pairs if ours.stem != theirs.stem]
    return (
        len(changed) == 1
        and changed[0] <= DETAILS
        and not _lists_another(new, known)
        and not _has(new, _ADDITIONS)
        and _prepositions(new) == _prepositions(known)
    )


def _prepositions(claim: Claim) -> list[str]:
    return [word.text for word in claim.words if word.text in {"at", "from", "in", "to", "with"}]


def _overlap(ours: Set[str], theirs: Set[str]) -> float:
    return len(ours & theirs) / max(1, min(len(ours), len(theirs)))


def _has(claim: Claim, markers: frozenset[str]) -> bool:
    return any(word.text in markers for word in claim.words)


def _values(claim: Claim) -> set[str]:
    return {idea(word) for word in claim.content if word.kind in DETAILS or word.stem in _VALUES}


def _kinds_of_value(claim: Claim) -> set[Kind | int]:
    """Whether it gives a name, number, day or language, and which choices it makes."""
    choices = {at for at, choice in enumerate(_CHOICES) if not choice.isdisjoint(claim.stems)}
    return {*choices, *(word.kind for word in claim.content if word.kind in DETAILS)}


def _frame(claim: Claim) -> frozenset[str]:
    """What a fact is about, less what it says of it: "stand-up" in "Stand-up is at 9"."""
    return claim.ideas - _values(claim) - _EMPTY


def _gaps(new: Claim, known: Claim) -> int:
    """In how many places each has words of its own, once the two are lined up."""
    ours, theirs = ([idea(word) for word in claim.content] for claim in (new, known))
    return sum(step[0] == "replace" for step in SequenceMatcher(None, ours, theirs).get_opcodes())


def _differ(new: Claim, known: Claim, *kinds: Kind) -> bool:
    return bool(new.details(*kinds) - known.stems and known.details(*kinds) - new.stems)


def _name_rivals(new: Claim, known: Claim) -> bool:
    ours, theirs = new.stems - known.stems, known.stems - new.affirmed
    return any(group & ours and group & theirs for group in RIVALS)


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
    return frozenset(word.stem for word in claim.content[:2]) & OTHERS


def _things_differ(new: Claim, known: Claim) -> bool:
    """Whether one thing is said of two others, as in "Logs are kept" and "Backups are kept"."""
    (ours, our_verb), (theirs, their_verb) = _about_copula(new), _about_copula(known)
    return our_verb == their_verb and bool(ours - known.ideas and theirs - new.ideas)


def _about_copula(claim: Claim) -> tuple[frozenset[str], list[Kind | str]]:
    for at, word in enumerate(claim.words):
        if word.text in {"is", "are"}:
            after = Claim(claim.words[at + 1 :]).content[:1]
            verb = [word.kind if word.kind in DETAILS else word.stem for word in after]
            return Claim(claim.words[:at]).ideas, verb
    return frozenset(), []


def _occasions_differ(new: Claim, known: Claim) -> bool:
    ours, theirs = _occasion(new), _occasion(known)
    return bool(ours and theirs and ours.isdisjoint(theirs))


def _occasion(claim: Claim) -> frozenset[str]:
    """The words that say what a fact holds for: "for scripts", "when travelling"."""
    for at, word in enumerate(claim.words):
        if word.text in {"for", "when", "during", "while", "at"}:
            rest = Claim(claim.words[at + 1 :])
            return rest.ideas - rest.details(*DETAILS)
    return frozenset()
