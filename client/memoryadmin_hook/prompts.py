"""Telling what the developer typed from everything else that arrives as a prompt."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

LONGEST_TYPED = 800  # Claude Code takes more than this, arriving at once, for a paste.
LONGEST_QUERY = 2000

# Claude Code marks a long paste, and its editor plug-ins what is open or selected.
_MARKED = re.compile(
    r"<(pasted_content|ide_\w+)( id=\"[^\"]*\")?>.*?(?:</\1(?(2)\2)>|\Z)"
    r"|(?P<fence>```+|~~~+).*?(?:(?P=fence)|\Z)|^[ \t]*>[^\n]*",
    re.DOTALL | re.MULTILINE,
)
# Codex's editor plug-in puts open files and the selection before this line.
_EDITORS_PART = re.compile(r"\A\s*# .*^## My request for Codex:", re.DOTALL | re.MULTILINE)
# A subagent's report, or another session's message.
_ENVELOPE = re.compile(r"^<[a-z]+[-_][\w-]+[ >]", re.MULTILINE)
# The lines of either agent's transcript that the assistant or a tool wrote.
_NOT_THE_PERSONS = re.compile(rb'"role":"assistant"|"type":"(?:tool_result|\w+_call(?:_output)?)"')


def query(event: dict[str, Any]) -> str:
    """What to recall for. Nothing, if the agent is only being told about its own work."""
    passages = "\n".join(_passages(event["prompt"]))
    return "" if _ENVELOPE.search(passages) else passages[:LONGEST_QUERY]


def typed(event: dict[str, Any]) -> str:
    """The words that the developer may have typed."""
    passages = _passages(event["prompt"])
    words = "\n".join(passages)
    is_long, is_command = len(words) > LONGEST_TYPED, words.startswith(("/", "!"))
    if is_long or is_command or _ENVELOPE.search(words) or not _is_from_a_person(event):
        return ""
    return "\n".join(each for each in passages if not _is_copied(each, event))


def may_be_pasted(event: dict[str, Any]) -> bool:
    """Enter sends a prompt, so several lines with no mark around them may well be a paste."""
    return any(len(passage.splitlines()) > 1 for passage in _passages(event["prompt"]))


def _passages(prompt: str) -> list[str]:
    prompt = prompt.encode(errors="replace").decode()  # The server refuses half a character.
    unmarked = _MARKED.sub("\0", _EDITORS_PART.sub("", prompt))
    return [passage.strip() for passage in unmarked.split("\0") if passage.strip()]


def _is_from_a_person(event: dict[str, Any]) -> bool:
    """A subagent's prompt is the assistant's writing, and `claude -p` may be given anything."""
    if "agent_id" in event or event.get("source", "user") != "user":
        return False
    if "turn_id" in event:  # Only Codex sends this.
        return _codex_source(event) in ("cli", "vscode")
    return not os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")


def _codex_source(event: dict[str, Any]) -> object:
    """How the session was started, which the first line of its transcript says."""
    try:
        return json.loads(next(_transcript(event), b""))["payload"]["source"]
    except (ValueError, LookupError, TypeError):
        return None


def _is_copied(passage: str, event: dict[str, Any]) -> bool:
    """The developer copied it from the screen, or the assistant scheduled it as a prompt."""
    written = json.dumps(passage, ensure_ascii=False)[1:-1].encode()
    return any(written in line and _NOT_THE_PERSONS.search(line) for line in _transcript(event))


def _transcript(event: dict[str, Any]) -> Iterator[bytes]:
    with suppress(OSError), Path(event.get("transcript_path") or "").open("rb") as lines:
        yield from lines
