"""Wording a short answer so that it reads alone, as "I live in Porto" for "Porto".

Common English questions become statements. Any other is kept in front of its answer.
"""

import re

from sentences.passages import sentences_of

LONGEST_QUESTION = 160

_YES = re.compile(
    r"(?:yes|yeah|yea|yep|yup|correct|absolutely|definitely|of course|indeed|i do|i am"
    r"|that'?s right|i have|we do|we are)(?:\W+(?:i|we) (?:do|am|are|have|can))?",
    re.IGNORECASE,
)
_NO = re.compile(
    r"(?:no|nope|nah|never|none|not at all|not really|i don'?t|i'?m not)"
    r"(?:\W+(?:i|we)(?: don'?t|'m not| am not| haven'?t| can'?t))?",
    re.IGNORECASE,
)
_OPENER = re.compile(
    r"^(?:.*(?:[,;:]|\s[-–—])\s+|(?:and|so|also|but|oh) )"
    r"(?=(?:wh\w+|how|do|does|are|is|have|can)\b.*\b(?:you|your)\b)",
    re.IGNORECASE,
)
_SWAPS = [
    (re.compile(rf"\b{theirs}\b", re.IGNORECASE), ours)
    for theirs, ours in (
        ("(?:I|me)", "the assistant"),
        ("are (?:you|u)", "am I"),
        ("you(?: are|['’]re)", "I am"),
        ("were you", "was I"),
        ("you were", "I was"),
        ("yourself", "myself"),
        ("(?:your|ur)", "my"),
        ("(?<=for )you", "me"),
        ("(?<=with )you", "me"),
        ("(?<=to )you", "me"),
        ("(?<=call )you", "me"),
        ("(?:you|u)", "I"),
    )
]
_ASKS_THEM = re.compile(r"\b(?:you|your|u|ur)\b|^any\b|\bthe (?:project|team)\b", re.IGNORECASE)
_PREPOSITION = r"(?:in|at|on|for|from|with|to|by|as)"
NUMBER = r"(?:one|two|three|four|five|six|seven|eight|nine|ten|\d+)"

# The question, with its pronouns swapped; then the statement for "yes", and for "no".
_CLOSED = [
    (r"(?:do I have any|have I got any|any) (.+)", "I have {}", "I have no {}"),
    (r"do I (.+)", "I {}", "I do not {}"),
    (r"am I (.+)", "I am {}", "I am not {}"),
    (r"have I (?:ever )?(.+)", "I have {}", "I have not {}"),
    (r"can I (.+)", "I can {}", "I cannot {}"),
    (r"is (\w+) (my .+)", "{} is {}", "{} is not {}"),
    (r"is (my \w+) ((?:an?|in|on|at|still) .+|\w+)", "{} is {}", "{} is not {}"),
    (r"does (my \w+) (.+)", "{} does {}", "{} does not {}"),
    (r"(?:so |and )?(I .+?)(?:, (?:right|correct))?", "{}", ""),
]
# These match the question and the answer, joined by "? ". The answer is the last group.
_OPEN = [
    (r"what (?:should|shall|can) the assistant call me\? (.+)", "I like to be called {}"),
    (r"what do I do(?: for (?:work|a living))?\? (?:an? )?(.+)", "My job is {}"),
    (r"what do I do (for \w+)\? (.+)", "What I do {}: {}"),
    (r"how old am I\? (\d+)", "I am {} years old"),
    (r"how (?:old|tall) am I\? (.+)", "I am {}"),
    (r"how \w+ (is|are) (my .+)\? (.+)", "{1} {0} {2}"),
    (r"how many (.+) do I have\? (\w+)", "I have {1} {0}"),
    (r"what(?:['’]?s| is) (my .+) called\? (.+)", "{} is called {}"),
    (r"where(?:['’]?s| is) (my .+)\? (?:in )?(.+)", "{} is in {}"),
    (r"(?:what|who|when)(?:['’]?s| is) (my .+)\? (.+)", "{} is {}"),
    (r"(?:what|which) year was I born\? (?:in )?(.+)", "I was born in {}"),
    (r"what did I study\? (.+)", "I studied {}"),
    (r"where do (my \w+) live\? (?:in )?(.+)", "{} live in {}"),
    (r"(?:what|who) are (my .+)\? (.+)", "{} are {}"),
    (r"where am I from\? (?:from )?(.+)", "I am from {}"),
    (r"where (am|was) I (based|located|born)\? (?:in )?(.+)", "I {} {} in {}"),
    (rf"where do I (\w+)\? ({_PREPOSITION} .+)", "I {} {}"),
    (r"where do I live\? (.+)", "I live in {}"),
    (r"where did I grow up\? (?:in )?(.+)", "I grew up in {}"),
    (rf"(?:what|which|who).* do I (.+) ({_PREPOSITION})\? (?:\2 )?(.+)", "I {} {} {}"),
    (rf"(?:what|which).* am I ({_PREPOSITION})\? (?:\1 )?(.+)", "I am {} {}"),
    (r"(?:what|which) (\w*[^s\W]|\w+ of \w+|\w+ \w*[^s\W]) do I (.+)\? (.+)", "The {} I {} is {}"),
    (r"(?:what|which)[\w ]* do I ((?:\w+ly )?\w+)\? (.+)", "I {} {}"),
    (r"(?:what|which) (\w+) is (my \w+)\? (.+)", "{1}'s {0} is {2}"),
    (r"(?:what|which) (.+) does (my \w+|the \w+) use\? (.+)", "{1} uses {2} as its {0}"),
    (r"(how(?: often)?|where|when|what time) do I (.+)\? (.+)", "{} I {}: {}"),
    (r"do I ((?:\w+ly )?(?:prefer|like|use|live in)) .+ or .+\? (.+)", "I {} {}"),
    (rf"(?:do I have|any) .+\? (?:just |only )?((?:an?|{NUMBER}) .+)", "I have {}"),
    (rf"do I have (?:any )?(.+)\? ({NUMBER})", "I have {1} {0}"),
    (r"(?:do I have any|any) ([\w-]+(?: [\w-]{2,})?)\? (.+)", "My {}: {}"),
    (r"any (\w+ I \w+)\? (.+)", "{}: {}"),
    (r"do I (speak|play) .+\? (.+)", "I {} {}"),
]


def last_question(turn: str) -> str:
    """The question with which the assistant's turn ends, if it does. A remark may follow it."""
    for sentence in reversed(sentences_of(turn[-2 * LONGEST_QUESTION :])[-2:]):
        plain = sentence.strip("*_ ")
        if asked := re.match(r".*[?？؟]", plain):
            return asked[0] if len(plain) <= LONGEST_QUESTION else ""
    is_bare = len(turn) <= LONGEST_QUESTION and re.match(r"(?i)(?:wh\w+|how) .*\b(?:you|u)", turn)
    return turn.strip() if is_bare and not re.search(r"[.!\n]", turn) else ""


def is_yes_or_no(answer: str) -> bool:
    return bool(_YES.fullmatch(answer) or _NO.fullmatch(answer))


def opening_yes_or_no(message: str) -> str:
    opening = re.split(r"[,.;!\n]| [-–—] | lol\b", message, maxsplit=1)[0].strip()
    return opening if is_yes_or_no(opening) else ""


def statement(question: str, answer: str) -> str:
    """Without a full stop. It is empty if the answer settles nothing, as "yes" to "A or B?"."""
    if not _ASKS_THEM.search(question):
        return "" if is_yes_or_no(answer) else f"{question} {answer}"
    asked = _OPENER.sub("", question).rstrip("? ")
    for theirs, ours in _SWAPS:
        asked = theirs.sub(ours, asked)
    if not is_yes_or_no(answer):
        return _first(_OPEN, f"{asked}? {answer}") or f"{asked}? {answer}"
    is_yes = bool(_YES.fullmatch(answer))
    if is_yes and re.search(r"\bor\b", asked):
        return ""
    return _first([(form, yes if is_yes else no) for form, yes, no in _CLOSED], asked)


def _first(forms: list[tuple[str, str]], text: str) -> str:
    for form, wording in forms:
        if found := re.fullmatch(form, text, re.IGNORECASE):
            return wording.format(*found.groups())
    return ""
