"""Answering a hook event. Claude Code and Codex send the same fields, and read the same reply."""

import json
import re
import sys
from pathlib import Path
from threading import Thread
from typing import Any

from memoryadmin_hook import Problem, config, prompts
from memoryadmin_hook.server import Server

START, PROMPT = "SessionStart", "UserPromptSubmit"
DEADLINES = {START: 3.0, PROMPT: 2.0}  # In seconds, for everything that one event needs.
# Above 10,000 characters Claude Code gives the model only a preview. Codex does so above 2,500
# tokens, which it counts as four bytes each.
MAX_BYTES = 10_000
FIRST_BUDGET = 5000  # In the server's tokens. More than ever fits.

# It tells the model to call a tool that a hook does not give it.
_OTHER_SUBJECTS = re.compile(r"\s*<other_subjects>.*", re.DOTALL)
_EMPTY_BUT_WORKING = ("nothing_kept", "nothing_relevant")
_LEARNED = {"stored": "Remembered", "updated": "Updated", "held": "Waiting for approval"}


class Reply:
    """Filled in step by step, so that what is ready at the deadline is still given."""

    def __init__(self) -> None:
        self.context = ""  # For the model.
        self.notes: list[str] = []  # For the developer.

    def as_output(self, event_name: str) -> dict[str, Any]:
        output: dict[str, Any] = {}
        if self.context:
            specific = {"hookEventName": event_name, "additionalContext": self.context}
            output["hookSpecificOutput"] = specific
        if self.notes:
            output["systemMessage"] = " ".join(" ".join(["Memory:", *self.notes]).split())
        return output


def main() -> None:
    try:
        event = json.loads(sys.stdin.buffer.read())
        is_ours = event["hook_event_name"] in DEADLINES
    except (ValueError, LookupError, TypeError):
        print("Expected a hook event on standard input.", file=sys.stderr)
        return
    if is_ours and (output := answer(event)):
        print(json.dumps(output))


def answer(event: dict[str, Any]) -> dict[str, Any]:
    """Never raises, and returns by the deadline whatever the network does."""
    name, reply = event["hook_event_name"], Reply()
    # A socket's timeout covers neither looking up a name nor a reply that trickles in.
    work = Thread(target=_handle, args=(event, reply), daemon=True)
    work.start()
    work.join(DEADLINES[name])
    if work.is_alive():
        reply.notes.append(f"The server took more than {DEADLINES[name]:g} seconds.")
    return reply.as_output(name)


def load(server: Server, scope: str, reply: Reply) -> int:
    """Give the project's facts, the developer's own and their groups'. Returns how many."""
    scopes = server.scopes()
    if scope not in scopes:
        raise Problem(f"“{scope}” is not open to both you and this agent. Ask an admin.")
    groups = [name for name, kind in scopes.items() if kind in ("group", "tenant")]
    found = _recall(server, reply, {"all": True, "scopes": [scope, *groups][:50]})
    if left_out := sum(found["subjects_left_out"].values()):
        reply.notes.append(
            f"{left_out} older facts did not fit, and come when a prompt needs them."
        )
    reply.notes += [r["message"] for r in found["reasons"] if r["code"] not in _EMPTY_BUT_WORKING]
    return len(found["facts"]) + len(found["procedures"])


def _handle(event: dict[str, Any], reply: Reply) -> None:
    try:
        folder, is_start = Path(event["cwd"]), event["hook_event_name"] == START
        server = config.server_of(folder)
        if not (server or is_start) or not (scope := config.scope_of(folder)):
            return
        if server is None:
            raise Problem("This clone is not connected. To connect it: memoryadmin-hook setup")
        if is_start:
            load(server, scope, reply)
        else:
            _on_prompt(server, scope, event, reply)
    except Problem as problem:
        reply.notes.append(str(problem))
    except Exception as error:  # noqa: BLE001  Nothing may stop the developer's prompt.
        reply.notes.append(f"The hook failed with {type(error).__name__}.")


def _on_prompt(server: Server, scope: str, event: dict[str, Any], reply: Reply) -> None:
    conversation = f"coding-{event['session_id']}".replace("/", "-")
    if query := prompts.query(event):
        question = {"query": query, "scopes": [scope], "conversation": conversation}
        _recall(server, reply, question)
    if typed := prompts.typed(event):
        messages = [{"role": "user", "content": typed}]
        body: dict[str, Any] = {"conversation": conversation, "messages": messages, "scope": scope}
        body["may_be_pasted"] = prompts.may_be_pasted(event)
        for outcome in server.call("/learn", body)["outcomes"]:
            if verb := _LEARNED.get(outcome["outcome"]):
                kept = outcome.get("proposal") or outcome["fact"]
                reply.notes.append(f"{verb} ({kept['scope']}): “{kept['text']}”")


def _recall(server: Server, reply: Reply, question: dict[str, Any]) -> Any:
    """The server counts tokens and the agents count bytes, so ask for less until it fits."""
    budget = FIRST_BUDGET
    while True:
        found = server.call("/recall", question | {"token_budget": budget})
        context = _OTHER_SUBJECTS.sub("", found["prompt"])
        if (size := len(context.encode())) <= MAX_BYTES:
            reply.context = context
            return found
        budget = int(budget * 0.95 * MAX_BYTES / size)
