"""What to give each well-known app so that it reaches the MCP address. None of it holds a key.

docs/mcp.md shows the same settings, and a test keeps the two alike.
"""

import json
import shlex
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

NAME = "memory"
KEY_VARIABLE = "MEMORYADMIN_TOKEN"


@dataclass(frozen=True)
class AppSettings:
    app: str
    place: str  # Where the code goes.
    code: str
    then: str = ""


def signing_in(address: str, *, for_project: bool) -> list[AppSettings]:
    """With these the app sends the person here to agree. A project's go in its repository."""
    terminal = _("In the repository, in a terminal") if for_project else _("In a terminal")
    adding = f"claude mcp add --transport http --scope {'project' if for_project else 'user'}"
    return [
        AppSettings(
            "Claude Code",
            terminal,
            f"{adding} {NAME} {shlex.quote(address)}",
            _("Then type /mcp in Claude Code, and sign in."),
        ),
        AppSettings(
            "Claude Desktop",
            _("In its settings, under Connectors, add a custom connector"),
            address,
            _("Claude connects from its own servers, so the address must be open to the internet."),
        ),
        AppSettings(
            "Cursor",
            ".cursor/mcp.json" if for_project else "~/.cursor/mcp.json",
            _json(mcpServers={NAME: {"url": address}}),
            _("Sign in when the app asks."),
        ),
        AppSettings(
            "VS Code",
            ".vscode/mcp.json" if for_project else "MCP: Open User Configuration",
            _json(servers={NAME: {"type": "http", "url": address}}),
            _("Sign in when the app asks."),
        ),
        AppSettings(
            "Codex",
            ".codex/config.toml" if for_project else "~/.codex/config.toml",
            _toml(url=address),
            _("Then run “codex mcp login memory” in a terminal."),
        ),
    ]


def with_key(address: str) -> list[AppSettings]:
    """With these the app reads a key from the environment, or asks for it once."""

    def server(key: str) -> dict[str, Any]:
        return {"type": "http", "url": address, "headers": {"Authorization": f"Bearer {key}"}}

    asking = {"id": "memory-key", "type": "promptString", "description": "Key", "password": True}
    return [
        AppSettings(
            "Claude Code", ".mcp.json", _json(mcpServers={NAME: server(f"${{{KEY_VARIABLE}}}")})
        ),
        AppSettings(
            "VS Code",
            ".vscode/mcp.json",
            _json(inputs=[asking], servers={NAME: server("${input:memory-key}")}),
            _("It asks for the key when it first connects."),
        ),
        AppSettings(
            "Codex", "~/.codex/config.toml", _toml(url=address, bearer_token_env_var=KEY_VARIABLE)
        ),
    ]


def _json(**settings: Any) -> str:
    return json.dumps(settings, indent=2)


def _toml(**settings: str) -> str:
    lines = (f"{key} = {json.dumps(value)}" for key, value in settings.items())
    return "\n".join([f"[mcp_servers.{NAME}]", *lines])
