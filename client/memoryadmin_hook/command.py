"""What a developer runs: `memoryadmin-hook setup`, `show` and `remove`."""

import sys
from argparse import ArgumentParser
from getpass import getpass
from pathlib import Path
from urllib.parse import urlsplit

from memoryadmin_hook import Problem, config, events
from memoryadmin_hook.agents import AGENTS
from memoryadmin_hook.server import Server

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def main() -> None:
    parser = ArgumentParser(
        prog="memoryadmin-hook", description="Give Claude Code and Codex this repository's memory."
    )
    commands = parser.add_subparsers(required=True)
    setting_up = commands.add_parser("setup", help="connect this clone, and install the hook")
    setting_up.add_argument(
        "url", nargs="?", help="the server; without it, the one you use already"
    )
    setting_up.add_argument("--scope", help=f"the project, if {config.REPOSITORY_FILE} names none")
    setting_up.add_argument("--allow-http", action="store_true", help="send the key unencrypted")
    setting_up.set_defaults(run=setup)
    commands.add_parser("show", help="print what a new session is given").set_defaults(run=show)
    commands.add_parser("remove", help="disconnect this clone").set_defaults(run=remove)
    options = vars(parser.parse_args())
    try:
        options.pop("run")(Path.cwd(), **options)
    except (Problem, OSError) as problem:
        sys.exit(str(problem))


def setup(folder: Path, url: str | None, scope: str | None, allow_http: bool) -> None:
    agents = [agent for agent in AGENTS if agent.is_installed]
    if not agents:
        raise Problem("Neither Claude Code nor Codex was found. Install one first.")
    server = Server(_address(url, allow_http), _ask_for_key()) if url else _usual_server(folder)
    named = config.scope_of(folder)
    scope = scope or named or _only_project(server)
    count = events.load(server, scope, reply := events.Reply())  # Nothing is saved unless it works.
    for agent in agents:
        agent.add_hook()
        print(f"{agent.name}: the hook is in {agent.settings_file}.{agent.next_step}")
    config.connect(folder, server)
    if scope != named:
        print(f"Wrote {config.name_scope(folder, scope)}. Commit it: it holds no secret.")
    print(f"Connected to {scope}. Facts at the start of a session: {count}.", *reply.notes)


def show(folder: Path) -> None:
    server, scope = config.server_of(folder), config.scope_of(folder)
    if not (server and scope):
        raise Problem("This clone is not connected. To connect it: memoryadmin-hook setup")
    events.load(server, scope, reply := events.Reply())
    print(reply.context or f"Nothing is given from {scope}.", *reply.notes, sep="\n")


def remove(folder: Path) -> None:
    if not config.disconnect(folder):
        for agent in AGENTS:
            agent.remove_hook()
    print("This clone is disconnected. The key works until you disconnect it in your portal.")


def _address(url: str, allow_http: bool) -> str:
    """The portal shows the address with /mcp, and the API's manual with /api/v1."""
    try:
        parts = urlsplit(url.strip())
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or parts.username:
        raise Problem("Give the server's address, such as https://memory.example.com.")
    if parts.scheme == "http" and parts.hostname not in LOOPBACK and not allow_http:
        raise Problem("Use https://, or add --allow-http if the network itself is encrypted.")
    path = parts.path.rstrip("/").removesuffix("/mcp").removesuffix("/api/v1")
    return f"{parts.scheme}://{parts.netloc}{path}"


def _ask_for_key() -> str:
    """It is not an argument, which the shell's history would keep."""
    key = (getpass("Your key: ") if sys.stdin.isatty() else sys.stdin.readline()).strip()
    if not (key.isascii() and key.isprintable() and key):
        raise Problem("That is not a key. Make one under Connected apps in your portal.")
    return key


def _usual_server(folder: Path) -> Server:
    if server := config.server_of(folder):
        return server
    if len(known := set(config.servers().values())) != 1:
        raise Problem("Say which server: memoryadmin-hook setup https://memory.example.com")
    return known.pop()


def _only_project(server: Server) -> str:
    projects = [name for name, kind in server.scopes().items() if kind == "project"]
    if len(projects) != 1:
        raise Problem(f"Name a project with --scope. Open to you: {', '.join(projects) or 'none'}.")
    return projects[0]
