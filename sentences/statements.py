"""The lasting things that a person says in a message, each worded to read alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from sentences import answers, lasting, relative_dates
from sentences.models.loading import Models
from sentences.own_words import FIRST_PERSON, own_passages
from sentences.passages import sentence_spans

WINDOW_TOKENS = 80  # The model reads this many beside a question.
# Of a longer message, this many are read: those in the first person, from each end.
MOST_WINDOWS = 16
# In words.
LONGEST_ANSWER = 8
LONGEST_DATE = 5
SHORT_ANSWER = 4  # A longer one may be a statement that reads alone.

_PRONOUN = re.compile(r"(he|she|they|it|his|her|their)(?:['’](s|re))?(?= )", re.IGNORECASE)
_BARE_ANSWER = re.compile(rf"(?:it|s?he)(?:['’]?s| is) (\S+ ?\S*)|i have ({answers.NUMBER})", re.I)
_OWNED = re.compile(
    r"\b(my|our|your) ((?:(?:older|younger|little|big|best|eldest|youngest|new|old) )?[a-z-]+)",
    re.IGNORECASE,
)
_LEADING_WORDS = re.compile(r"(?:^|(?<=[.,;!?] ))(?:[\w'’]+ ){0,3}[\w'’]+,? $")


@dataclass(frozen=True)
class Statement:
    text: str
    quote: str
    is_assent: bool = False  # The words are the assistant's, and the person said yes or no.


def statements(models: Models, message: str, before: str = "") -> list[Statement]:
    """`before` is the assistant's turn that the message answers."""
    found: dict[str, Statement] = {}
    for at, window in enumerate(_windows(models, message)):
        question = answers.last_question(before) if at == 0 else ""
        for said in _in_window(models, window, question):
            found.setdefault(said.text, said)
    return list(found.values())


def _in_window(models: Models, window: str, question: str) -> Iterator[Statement]:
    clauses = [c for c in lasting.clauses(models, window, question) if not answers.is_yes_or_no(c)]
    if question and (assent := answers.opening_yes_or_no(window)):
        # The model judges the statement better than it does a bare "yes".
        text = answers.statement(question, assent)
        if text and lasting.has_one(models, text):
            yield Statement(_as_sentence(text), assent, is_assent=True)
        question = ""
    for clause in clauses:
        if text := _worded(models, _with_its_date(window, clause), window, question):
            yield Statement(_as_sentence(text), clause)
        question = ""  # Only the first clause answers it.


def _windows(models: Models, message: str) -> list[str]:
    every = [window for passage in own_passages(message) for window in _split(models, passage)]
    if len(every) > MOST_WINDOWS:
        every = list(filter(FIRST_PERSON.search, every)) or every
    half = MOST_WINDOWS // 2
    return every if len(every) <= MOST_WINDOWS else every[:half] + every[-half:]


def _split(models: Models, passage: str) -> Iterator[str]:
    """The passage; or, if the model cannot read it whole, runs of its sentences."""
    spans = sentence_spans(passage)
    sizes = [len(models.vocabulary.pieces(passage[first:last])) for first, last in spans]
    if sum(sizes) <= WINDOW_TOKENS:
        yield passage
        return
    start = end = tokens = 0
    for (first, last), size in zip(spans, sizes, strict=True):
        # A plain question states nothing, and would only drown an aside.
        is_idle = passage[last - 1] in "?？" and not FIRST_PERSON.search(passage, first, last)
        if tokens and (is_idle or tokens + size > WINDOW_TOKENS):
            yield passage[start:end]
            tokens = 0
        if not is_idle:
            start, end, tokens = start if tokens else first, last, tokens + size
    if tokens:
        yield passage[start:end]


def _with_its_date(window: str, clause: str) -> str:
    """A date beside the clause belongs to it, though the model may not mark it."""
    before, _, after = window.partition(clause)
    leading = _LEADING_WORDS.search(before)
    if leading and relative_dates.is_date(FIRST_PERSON.sub("", leading[0])):
        clause = leading[0] + clause
    endings = (after[: word.end()] for word in islice(re.finditer(r"\w+", after), LONGEST_DATE))
    return clause + next((e for e in endings if e[0] == " " and relative_dates.is_date(e)), "")


def _worded(models: Models, clause: str, window: str, question: str) -> str:
    """Empty if the clause cannot be made to read alone."""
    words = len(clause.split())
    if question and (bare := _BARE_ANSWER.fullmatch(clause)):
        return answers.statement(question, bare[1] or bare[2])
    is_answer = question and words <= LONGEST_ANSWER and not FIRST_PERSON.search(clause)
    if pronoun := _PRONOUN.match(clause):
        owner = _owner(f"{question} {window.partition(clause)[0]}")
        clause = owner and _in_place_of(pronoun, owner) + clause[pronoun.end() :]
    elif is_answer and (words <= SHORT_ANSWER or not lasting.has_one(models, clause)):
        return answers.statement(question, clause)
    # The model lets one clause's colour run into its neighbours, so each is read again alone.
    return clause if clause == window.strip(" .") or lasting.has_one(models, clause) else ""


def _owner(earlier: str) -> str:
    """Whom a pronoun stands for, if the words before it name just one of the person's own."""
    named = {
        f"{'our' if whose.lower() == 'our' else 'my'} {who}"
        for whose, who in _OWNED.findall(earlier)
    }
    return named.pop() if len(named) == 1 else ""


def _in_place_of(pronoun: re.Match[str], owner: str) -> str:
    if pronoun[1].lower() in ("his", "her", "their"):
        return f"{owner}'s"
    return owner + {"s": "'s", "re": " are", "": ""}[(pronoun[2] or "").lower()]


def _as_sentence(text: str) -> str:
    text = relative_dates.without_past_date(" ".join(text.split()))
    text = re.sub(r"\bi(?=['’]| |$)", "I", text) if re.match(r"(?i)i\b|my\b", text) else text
    text = re.sub(r"(?<=\? )\w", lambda first: first[0].upper(), text)
    text = re.sub(r"(?i)^i(m|ve)\b", r"I'\1", text)
    return text[0].upper() + text[1:] + ("。" if "\u3040" <= text[-1] <= "\u9fff" else ".")
