"""What a person's own turn shows: that they said a fact, or that they asked us not to keep it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentences.claims import LIGHT, OTHERS, RIVALS, Claim, idea, is_read_by
from sentences.confidence import CONFIDENCE
from sentences.encoder import Encoder
from sentences.normalise import fold
from sentences.sentence import Sentence
from sentences.wording import DETAILS, Kind, Word, listed, stems
from sentences.words import terms

# However long the turn, only the sentences that share most words with the fact are read closely.
SENTENCES_READ = 4
# A passage supports a fact when their cosine, plus COVERAGE times the share of the fact's words
# that it has, reaches ENOUGH. With no cosine, that share must reach ENOUGH_WORDS.
COVERAGE = 0.5
ENOUGH = 0.5
ENOUGH_WORDS = 0.5
# More of a fact's words than this missing, and most of them, is no longer a paraphrase.
MOST_MISSING = 4
# The same verb with another object is another fact ("a cat", "a dog") below this cosine.
SYNONYMOUS = 0.72
# Words that begin with this many letters in common count as one: "translator", "translation".
ROOT = 5

_SENTENCE = re.compile(r"\S.{0,400}?(?:[.!?](?=\s)|[。！？]|$)|\S.{0,300}\s|\S.{0,300}", re.M)
_SUPPOSING = re.compile(r"\b(i wish i|if i (were|was|had)|what if)\b|^(imagine|suppose|pretend)\b")
_QUOTE_MARKS = re.compile("[\"'`«»‹›「」『』]")
_SELF = frozenset({"i", "me", "we", "us"})
_LASTING = listed("lasting")
_TASKS = listed("tasks")
_LIKING = stems("like want prefer")


def supports(turn: str, fact: Sentence, encoder: Encoder | None) -> bool:
    """Whether the turn says the fact, in these words or others."""
    whole = Claim.of(fact.text)
    # People say "I" where the fact about them says "Nadia" or "the user".
    claim = whole.without(whole.actor)
    for passage, surroundings in _passages(turn, fact.text):
        said, around = Claim.of(passage), Claim.of(surroundings)
        if (
            not _has_details(around, claim)
            or (_SUPPOSING.search(said.plain) and not _SUPPOSING.search(whole.plain))
            or _adds_a_clause(around, claim)
            or _is_about_another(said, whole)
            or _only_asks(said, claim)
            or _takes_another_side(said, claim)
            or _denies(said, claim)
        ):
            continue
        cosine = None
        if encoder and fact.vector is not None and is_read_by(encoder, said):
            cosine = float(encoder.encode(passage) @ fact.vector)
        if _is_close(around, claim, cosine):
            return True
    return False


def quotes(turn: str, quote: str) -> bool:
    """Whether the quote is in the turn word for word, but for case, spacing and quote marks."""
    wanted = _unquoted(quote).rstrip(".。")
    # "like it" is no quotation of "dislike it", nor "15" of "150".
    whole = (
        rf"(?<![a-z0-9]){re.escape(wanted)}(?![a-z0-9])" if wanted.isascii() else re.escape(wanted)
    )
    return bool(wanted) and bool(re.search(whole, _unquoted(turn)))


def in_confidence(turn: str) -> bool:
    """Whether the person asks that what they say not be remembered."""
    return bool(CONFIDENCE.search(fold(turn)))


def _unquoted(text: str) -> str:
    return " ".join(_QUOTE_MARKS.sub("", fold(text)).split())


def _passages(turn: str, fact: str) -> Iterator[tuple[str, str]]:
    """The likeliest sentences, each with the text around it."""
    sentences = _SENTENCE.findall(turn)
    wanted = set(terms(fact))
    shared = [len(wanted.intersection(terms(sentence))) for sentence in sentences]
    last = len(sentences) - 1
    # Among equals the ends come first: an aside opens or closes a long message.
    order = sorted(range(len(sentences)), key=lambda at: (-shared[at], min(at, last - at)))
    for at in order[:SENTENCES_READ]:
        if at == order[0] or 2 * shared[at] >= shared[order[0]]:
            yield sentences[at], " ".join(sentences[max(0, at - 1) : at + 2])


def _has_details(said: Claim, claim: Claim) -> bool:
    return all(_is_in(said, word) for word in claim.content if word.kind in DETAILS)


def _is_in(said: Claim, word: Word) -> bool:
    if idea(word) in said.ideas:
        return True
    if word.kind is Kind.NUMBER:
        return any(_could_be(word, other) for other in said.words)
    if word.kind is Kind.NAME:
        capitals = "".join(other.text[0] for other in said.words if other.kind is Kind.NAME)
        return len(word.text) > 1 and word.text in capitals
    root = word.text[:ROOT]
    return word.kind is Kind.CONTENT and any(other.text[:ROOT] == root for other in said.content)


def _could_be(number: Word, said: Word) -> bool:
    """Whether "at 3" may be what the fact calls 15:00, or "a" what it calls 1."""
    if said.kind is not Kind.NUMBER:
        return number.text == "1" and said.text in {"a", "an", "once"}
    return number.text in _clock_times(said.text) or said.text in _clock_times(number.text)


def _clock_times(number: str) -> set[str]:
    if re.fullmatch(r"\d\d?", number):
        return {f"{number}:00", f"{int(number) + 12}:00"}
    if re.fullmatch(r"[1-6]:\d\d", number):  # Seldom meant as the small hours.
        return {f"{int(number[0]) + 12}{number[1:]}"}
    return set()


def _is_about_another(said: Claim, claim: Claim) -> bool:
    if any(word.text in _SELF for word in said.words):
        return False
    if others := {idea(word) for word in said.words[:2] if word.stem in OTHERS}:
        return claim.stems.isdisjoint(OTHERS) and claim.ideas.isdisjoint(others)
    actors = {said.actor, claim.actor} - {None, "user"}
    return len(actors) == 2 and said.words[1].text == claim.words[1].text


def _only_asks(said: Claim, claim: Claim) -> bool:
    """Whether the passage is a question or a task that merely touches on the fact."""
    texts = [word.text for word in said.words]
    asks = "?" in texts or not _TASKS.isdisjoint(texts[:1])
    if not asks or not _LASTING.isdisjoint(texts) or not {"i", "we", "my"}.isdisjoint(texts[:2]):
        return False
    general = claim.ideas - claim.details(*DETAILS)
    predicate = general - LIGHT or general
    return 2 * len(predicate & said.ideas) <= len(predicate)


def _takes_another_side(said: Claim, claim: Claim) -> bool:
    return said.opposes(claim) or any(
        group & claim.affirmed and group & said.affirmed and not group & claim.stems & said.stems
        for group in RIVALS
    )


def _denies(said: Claim, claim: Claim) -> bool:
    disputed = said.disputes(claim) - _LIKING
    if not disputed or said.rejects_opposite_of(claim):
        return False
    details = claim.details(*DETAILS)
    if said.denied & claim.denied:
        # Both say no. "Fridays are no good" does not affirm Fridays; "not X, but Y" affirms Y.
        return not (disputed & details).issubset(word.stem for word in said.words[:2])
    # "I don't live in Lisbon, I'm in Oslo" denies only Lisbon.
    denies_another = bool(said.denied & (said.details(*DETAILS) - details))
    return not (denies_another and details and details.isdisjoint(disputed))


def _adds_a_clause(said: Claim, claim: Claim) -> bool:
    """Whether the fact goes on, with "and is" or "and can", to something never mentioned."""
    for at, (word, following) in enumerate(pairwise(claim.words)):
        if word.text == "and" and following.text in {"is", "has", "can", "may", "also"}:
            return not any(_is_in(said, added) for added in Claim(claim.words[at:]).content)
    return False


def _is_close(said: Claim, claim: Claim, cosine: float | None) -> bool:
    wanted = [word for word in claim.content if idea(word) not in LIGHT] or claim.content
    if not wanted:
        return bool(claim.plain) and claim.plain.rstrip(" .") in said.plain
    missing = [word for word in wanted if not _is_in(said, word)]
    coverage = 1 - len(missing) / len(wanted)
    if len(missing) > MOST_MISSING and coverage < ENOUGH_WORDS:
        return False
    if missing and all(word.kind is Kind.NUMBER for word in wanted if word not in missing):
        coverage = 0
    verb, *objects = [word for word in claim.words if word in claim.content or word.form == "has"]
    if (
        objects
        and any(word.stem == verb.stem for word in said.words)
        and all(word in missing for word in objects)
    ):
        return cosine is not None and cosine >= SYNONYMOUS
    return coverage >= ENOUGH_WORDS if cosine is None else cosine + COVERAGE * coverage >= ENOUGH
