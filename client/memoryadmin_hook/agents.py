"""Putting the hook in the user settings of Claude Code and Codex, and taking it out."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any, NamedTuple

from memoryadmin_hook import Problem, config
from memoryadmin_hook.events import DEADLINES

MODULE = "memoryadmin_hook"
TIMEOUT = 10  # Only in case Python itself hangs.


class Agent(NamedTuple):
    name: str
    program: str
    folder_variable: str
    file_name: str
    next_step: str = ""

    @property
    def settings_file(self) -> Path:
        folder = os.environ.get(self.folder_variable) or Path.home() / f".{self.program}"
        return Path(folder) / self.file_name

    @property
    def is_installed(self) -> bool:
        return self.settings_file.parent.is_dir() or bool(shutil.which(self.program))

    def add_hook(self) -> None:
        # -E and -P keep a repository from supplying modules, by PYTHONPATH or as the folder.
        command = shlex.join([sys.executable, "-E", "-P", "-m", MODULE])
        self._put([{"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT}]}])

    def remove_hook(self) -> None:
        self._put([])

    def _put(self, ours: list[dict[str, Any]]) -> None:
        """Other settings and other hooks stay as they are."""
        before = config.read_json(self.settings_file)
        try:
            hooks = dict(before.get("hooks", {}))
            for event in DEADLINES:
                groups = hooks.get(event, [])
                if not (ours and ours[0] in groups):  # Codex trusts a hook by its position too.
                    hooks[event] = [*filter(None, map(_without_ours, groups)), *ours]
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Problem(f"The hooks in {self.settings_file} are malformed.") from None
        hooks = {event: groups for event, groups in hooks.items() if groups}
        if hooks != before.get("hooks", {}):
            config.write_json(self.settings_file, before | {"hooks": hooks})


AGENTS = (
    Agent("Claude Code", "claude", "CLAUDE_CONFIG_DIR", "settings.json"),
    Agent("Codex", "codex", "CODEX_HOME", "hooks.json", " In Codex, trust it under /hooks."),
)


def _without_ours(group: dict[str, Any]) -> dict[str, Any] | None:
    others = [hook for hook in group["hooks"] if not hook.get("command", "").endswith(MODULE)]
    return group | {"hooks": others} if others else None
