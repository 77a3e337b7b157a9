"""What a pasted list or a rules file holds besides its facts, and whose voice it is in."""

import re

NEGATIVE = re.compile(
    r"(?i)\b(?:never|not|no|don['’]?ts?|avoid|dislikes?|forbidden|banned|prohibited|deprecated)\b"
)

_ANOTHER_FILE = re.compile(r"@[\w.~/-]{0,200}[./][\w./-]{1,200}|(?i:see )@[\w~/.-]+\.md\b.{0,80}")
_ABOUT_THE_LIST = re.compile(
    r"this file provides (?:guidance|instructions)\b.*|last updated:? .{0,12}\d.{0,20}"
    r"|\[[^\]]+\]: (?:https?://|[./#])\S+",  # The address of a link.
    re.IGNORECASE,
)
# ChatGPT's settings page, and the way in which assistants open and close an answer.
_CHATTER = re.compile(
    r"chatgpt tries to remember\b.*|saved memories are never forgotten\.|\d+% full"
    r"|learn more|delete all|manage|(?:sure|sure thing|certainly|of course)[!.]"
    r"|(?:(?:if you\S*|if you would|would you) (?:like|want)|want me|(?:just )?let me know)\b"
    r".*\b(?:update|forget|change|add|remove|correct)\b.*",
    re.IGNORECASE,
)
_PRESENTING = re.compile(
    r"(?i)(?:\w+[,!] )?(?:here|below)\b.*\b(?:remember|memor|know about|export|everything|summary"
    r"|stored|saved|rules|guidelines|conventions)"
)
# ChatGPT keeps a request to forget as one more memory, which repeats the matter.
_FORGOTTEN = re.compile(r"(?i)forget (?:that |about )?(?:the )?user\b")

_ABOUT_YOU = re.compile(
    r"(?i)\bI\b.{0,40}\b(?:remember|know|stored|saved|have)\b.{0,30}about you\b"
)
_ASSISTANT = re.compile(r"\b(?:I|me|my)\b")
_YOU = re.compile(
    r"(?P<opening>^|[,.:;(–—-] ?"
    r"|\b(?:and|but|that|when|where|which|if|because|as|said|mentioned|think) )?"
    r"\b(?P<word>you(?:['’](?:re|ve|d|ll)| are| were|rs|rself|r)?)\b",
    re.IGNORECASE,
)
_AS_I = {
    "you": "I",
    "you're": "I'm",
    "you've": "I've",
    "you'd": "I'd",
    "you'll": "I'll",
    "you are": "I am",
    "you were": "I was",
    "your": "my",
    "yours": "mine",
    "yourself": "myself",
}


def why_no_rule(entry: str) -> str | None:
    """The code for leaving an entry out, if there is a reason to."""
    if _ANOTHER_FILE.fullmatch(entry):
        return "another_file"
    return "about_the_list" if _ABOUT_THE_LIST.fullmatch(entry) or only_presents(entry) else None


def why_no_memory(entry: str) -> str | None:
    if _FORGOTTEN.match(entry):
        return "not_in_use"
    return "about_the_list" if _CHATTER.fullmatch(entry) else why_no_rule(entry)


def only_presents(words: str) -> bool:
    """“Here are the rules” does. “Here are the rules that we do not follow” says more."""
    return bool(_PRESENTING.match(words)) and not NEGATIVE.search(words)


def speaks_to_the_person(text: str) -> bool:
    """Whether it opens as an assistant's answer: “Here is what I remember about you”."""
    return bool(_ABOUT_YOU.search(text[:300]))


def in_first_person(entry: str) -> str:
    """An agent that is given “You have a daughter” would take it to be about itself."""

    def turned(match: re.Match[str]) -> str:
        word = match["word"].lower().replace("’", "'")
        mine = "me" if word == "you" and match["opening"] is None else _AS_I[word]
        is_capital = match["word"][0].isupper()
        return (match["opening"] or "") + (mine[0].upper() + mine[1:] if is_capital else mine)

    return entry if _ASSISTANT.search(entry) else _YOU.sub(turned, entry)
