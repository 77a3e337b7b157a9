"""Which texts a sentence model can read. The model is tested, so no setting has to describe it."""

import re
import unicodedata

from sentences.encoder import Encoder

_PROBE = "The children are playing in the garden."
_UNRELATED = "The engine needs new oil."
_TRANSLATIONS = [
    "Дети играют в саду.",
    "Τα παιδιά παίζουν στον κήπο.",
    "الأطفال يلعبون في الحديقة.",
    "הילדים משחקים בגינה.",
    "बच्चे बगीचे में खेल रहे हैं।",
    "બાળકો બગીચામાં રમી રહ્યા છે.",
    "শিশুরা বাগানে খেলছে।",
    "குழந்தைகள் தோட்டத்தில் விளையாடுகிறார்கள்.",
    "Երեխաները խաղում են այգում։",
    "ბავშვები ბაღში თამაშობენ.",
    "เด็กๆ กำลังเล่นอยู่ในสวน",
    "孩子们在花园里玩。",
    "こどもたちがガーデンで遊んでいます。",
    "아이들이 정원에서 놀고 있다.",
]
_UNDERSTOOD = 0.6
_LETTER = re.compile(r"[^\W\d_]")
_LATIN = frozenset({"LATIN", "MODIFIER"})
# One of these characters says about as much as four letters.
_DENSE = frozenset({"CJK", "HIRAGANA", "KATAKANA", "HANGUL"})
_LONGEST_NAME = 12


def other_scripts_read_by(encoder: Encoder) -> frozenset[str]:
    """The scripts, Latin apart, in which the model recognises a sentence. None, if English-only."""
    direction = encoder.encode(_PROBE) - encoder.encode(_UNRELATED)
    understood = [text for text in _TRANSLATIONS if direction @ encoder.encode(text) > _UNDERSTOOD]
    return frozenset(_scripts("".join(understood)))


def in_unread_script(folded: str, also_read: frozenset[str]) -> bool:
    """Whether more of the text than a name or a symbol is in a script that the model can't read."""
    if folded.isascii():
        return False
    scripts = _scripts(folded)
    unread = [script for script in scripts if script not in _LATIN and script not in also_read]
    weight = sum(4 if script in _DENSE else 1 for script in unread)
    return weight > _LONGEST_NAME or len(unread) > len(scripts) / 2


def _scripts(text: str) -> list[str]:
    """Each letter's script, which is the first word of its name in Unicode."""
    return [re.split("[ -]", unicodedata.name(letter, ""))[0] for letter in _LETTER.findall(text)]
