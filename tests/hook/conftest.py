import io
import json
import sys
from unittest import mock

import pytest
from memoryadmin_hook import command, events

# Each agent's fields, as Claude Code 2.1 and Codex 0.177 send them.
CLAUDE_CODE = {"prompt_id": "caba9ecc", "permission_mode": "default"}
CODEX = {"turn_id": "01a2d0d0", "model": "gpt", "permission_mode": "default"}


class Developer:
    """Someone with a home folder, both agents and a clone."""

    def __init__(self, home, monkeypatch, capsys):
        self.home, self.clone, self.transcript = home, home / "orchard", home / "session.jsonl"
        self.monkeypatch, self.capsys = monkeypatch, capsys
        for folder in (".claude", ".codex", "orchard/.git"):
            (home / folder).mkdir(parents=True)
        self.note({"type": "session_meta", "payload": {"source": "cli"}})

    def note(self, *entries):
        lines = (json.dumps(entry, separators=(",", ":"), ensure_ascii=False) for entry in entries)
        self.transcript.write_text("\n".join(lines) + "\n", encoding="utf-8")

    def run(self, *arguments, key=""):
        self.monkeypatch.chdir(self.clone)
        with mock.patch.object(sys, "argv", ["memoryadmin-hook", *arguments]):
            return self._output(command.main, key)

    def event(self, name, agent=CLAUDE_CODE, **fields):
        paths = {"cwd": str(self.clone), "transcript_path": str(self.transcript)}
        return {"hook_event_name": name, "session_id": "925783dc", **paths, **agent, **fields}

    def start(self, **fields):
        return self.send(self.event("SessionStart", source="startup", **fields))

    def say(self, prompt, **fields):
        return self.send(self.event("UserPromptSubmit", prompt=prompt, **fields))

    def send(self, event):
        """What the model is given, and what the developer is shown."""
        output = json.loads(self._output(events.main, json.dumps(event)) or "{}")
        context, shown = "", output.pop("systemMessage", "")
        if specific := output.pop("hookSpecificOutput", None):
            context = specific.pop("additionalContext")
            assert specific == {"hookEventName": event["hook_event_name"]}
        assert not output  # Codex rejects any other field.
        return context, shown

    def _output(self, main, typed):
        self.monkeypatch.setenv("HOME", str(self.home))
        with mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode()))):
            main()
        return self.capsys.readouterr().out


@pytest.fixture
def developer(tmp_path, monkeypatch, capsys):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "CLAUDE_CODE_ENTRYPOINT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(events, "DEADLINES", dict.fromkeys(events.DEADLINES, 120))
    return lambda name="ana": Developer(tmp_path / name, monkeypatch, capsys)
