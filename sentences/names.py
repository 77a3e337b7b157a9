"""The words of a fact that give it away by themselves: its exact wording, and its unique names."""

import re
from collections.abc import Callable, Iterator

from sentences import language
from sentences.models.loading import Models
from sentences.normalise import fold, undisguise
from sentences.words import is_unspaced, terms

# The English vocabulary lists words by frequency. "Will", "Max" and "Emma" come before this place.
COMMON_NAMES = 10_000
SHORTEST_INSIDE_WORDS = 7
FEWEST_EXACT_WORDS = 2

_UNSPACED = "\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(rf"{_LETTER}{{3,}}(?:[-_]{_LETTER}+)*")
_HAS_SUBJECT = re.compile(r"(?:the|their|my|our|user|i|we)\b")
_OF_THE_PERSON = (
    r"(?:^|[^\w\s] ?|\b(?:user|person|i|you|they|that|ich|nutzer(?:in)?|usuari[oa]|utilisateur"
    r"|utente|saya|aku|pengguna|저는|나는|사용자는) "
    r"|[我你您](?:现在|一直|也)?|用户|(?:私|僕|ユーザー|実|今)は)"
)
_CODE = re.compile(r"(?=.*[a-z])(?:[a-z]+[-_]\d{3,}|.*[a-z]\d+[a-z]+\d.*)")
_NAMING = re.compile(
    r"(?:\b(?:called|named|(?:code|nick)?[ -]?named?(?: is)?|alias|dubbed|goes by|namens|heisst"
    r"|llamad[oa]|llama|appelee?|appelle|(?:pre)?nommee?|chiamat[oa]|chiama|nome|chamad[oa]|chama"
    r"|bernama|namanya|project|projekt|proyecto|projet|progetto|projeto|proyek)"
    r"|叫|名前は|이름은):? ?[\"'«„]?$"
)
# After these words comes a place, a product or a kind of thing, which others have too.
_SHARED = re.compile(
    r"\b(?:^is|in|from|near|to|of|on|an?|the|as|over|not|than|and|or|by|with|for|"
    r"(?:us|lik|lov|hat|dislik|driv|rid)(?:es?|ing)|(?:prefer|speak|play|learn|eat|drink|support"
    r"|run|enjoy|read|watch|cook)(?:e?s|ing)?) $"
)
_FOREIGN_ARTICLE = re.compile(r"\b(?:eine?[nmr]?|der|das|ist|hat|una?|une|uma?)\b")
_PERSON_FOLLOWS = re.compile(
    r"\b(?:(?:reports|married|engaged) to|(?:lives|works) with|works for) $"
)
_UNSPACED_NAME = re.compile(
    r"(?:代号|代號|名叫|叫做|名字|名为|叫)[是为為叫做]?([\u3400-\u9fff]{2,4}?)(?=的|[\W]|$)"
    r"|(?:名前|コードネーム)は([\u30a1-\u30fc]{2,})|([\u30a1-\u30fc]{2,})という"
    r"|이름은 ([\uac00-\ud7a3]{2,5}?)(?:이다|입니다|다|\b)|([\uac00-\ud7a3]{2,5}?)이?라는"
    r"|[「『]([^」』]{2,12})[」』]"
)


def exact_wording(text: str, *, is_fact: bool = True) -> Callable[[str], bool]:
    """Tells whether a folded text has the whole of this one. One ordinary word is never enough.

    Most facts name no subject, so "Lives in Oslo." is not found in "My sister lives in Oslo."
    """
    words = fold(text).rstrip(".!?。")
    is_enough = max(len(words.split()), len(terms(words))) >= FEWEST_EXACT_WORDS
    needs_subject = is_fact and not _HAS_SUBJECT.match(words)
    start = _OF_THE_PERSON if needs_subject else rf"(?<!{_LETTER})"
    whole = re.compile(rf"{start}{re.escape(words)}(?!{_LETTER})")
    return lambda folded: is_enough and words in folded and bool(whole.search(folded))


def unique_names(models: Models, fact: str) -> set[str]:
    """Names that a text is unlikely to hold unless it is about this fact.

    One that is also an ordinary word, such as Biscuit, keeps its capital. The rest are folded.
    """
    unspaced = {"".join(groups) for groups in _UNSPACED_NAME.findall(fold(fact))}
    return unspaced | set(_spaced_names(models, undisguise(fact)[0]))


def has_name(text: str, folded: str, name: str) -> bool:
    """`folded` is `fold(text)`. A long name is found even inside a word, as in projectZarquon."""
    if name != name.lower():
        # Before another capitalised word it is part of some other name.
        whole = rf"(?<!{_LETTER}){re.escape(name)}(?!{_LETTER}| [A-Z][a-z])"
        return name.lower() in folded and bool(re.search(whole, undisguise(text)[0]))
    parts = re.split("[-_ ]", name)
    if parts[0] not in folded:
        return False
    pattern = r"[\W_]?".join(map(re.escape, parts))
    if len(name) < SHORTEST_INSIDE_WORDS and not is_unspaced(name):
        pattern = rf"(?<!{_LETTER}){pattern}s?(?!{_LETTER})"
    return bool(re.search(pattern, folded))


def _spaced_names(models: Models, fact: str) -> Iterator[str]:
    # Other languages have too many words that our vocabularies lack, so there a name needs a cue.
    is_english = language.is_english(models, fact) and not _FOREIGN_ARTICLE.search(fold(fact))
    for found in _WORD.finditer(fact):
        word, before = found[0], fold(fact[: found.start()] + "|")[:-1]
        is_cued = bool(_NAMING.search(before))
        place = _place(models, word.title())
        is_ordinary = _place(models, word.lower()) is not None
        is_unknown = place is None and not is_ordinary and not _is_inflected(models, word)
        if _CODE.fullmatch(word.lower()):
            yield word.lower()
        elif is_cued and (word[0].isupper() or (is_english and is_unknown)):
            if (place or COMMON_NAMES) >= COMMON_NAMES:
                yield word if is_ordinary else word.lower()
        elif is_english and is_unknown and word[0].isupper() and not _is_shared(word, before):
            yield word.lower()


def _is_shared(word: str, before: str) -> bool:
    return "-" in word or bool(_SHARED.search(before) and not _PERSON_FOLLOWS.search(before))


def _place(models: Models, word: str) -> int | None:
    pieces = models.english_vocabulary.pieces(word)
    return pieces[0] if len(pieces) == 1 else None


def _is_inflected(models: Models, word: str) -> bool:
    """Whether it is a verb such as Crochets or Freelances, which the vocabulary has bare."""
    stems = {word.lower().removesuffix(ending) for ending in ("s", "es", "ed", "d")}
    return any(_place(models, stem) is not None for stem in stems)
