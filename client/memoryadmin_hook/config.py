"""A repository names its scope. The developer's own file says where its memory is.

Whoever wrote a repository chose its files, and through the agent's project settings its
environment variables too. So the address and the key are read together, from neither of those,
and only for a clone in which the developer has run `setup`.
"""

import json
import os
import re
from pathlib import Path
from typing import Any

from memoryadmin_hook import Problem
from memoryadmin_hook.server import Server

REPOSITORY_FILE = ".memoryadmin.toml"
SCOPE = re.compile(r"\w[\w.:@/-]{0,99}")


def root_of(folder: Path) -> Path:
    """The top of the repository that this folder is in. Outside any, the folder itself."""
    folder = folder.resolve()
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)


def scope_of(folder: Path) -> str | None:
    """The scope that the nearest file names, so that a part of a repository can have its own."""
    folder, root = folder.resolve(), root_of(folder)
    for each in (folder, *folder.parents):
        if (each / REPOSITORY_FILE).is_file():
            return _scope_in(each / REPOSITORY_FILE)
        if each == root:
            break
    return None


def name_scope(folder: Path, scope: str) -> Path:
    file = root_of(folder) / REPOSITORY_FILE
    file.unlink(missing_ok=True)  # It could be a link to some other file.
    file.write_text(f'scope = "{scope}"\n', encoding="utf-8")
    return file


def server_of(folder: Path) -> Server | None:
    return servers().get(_clone(folder))


def servers() -> dict[str, Server]:
    """By the path of each clone that is connected."""
    return {clone: Server(**server) for clone, server in read_json(own_file()).items()}


def connect(folder: Path, server: Server) -> None:
    """A new key replaces the one that this clone had, in every clone that shared it."""
    known, clone = servers(), _clone(folder)
    old = known.get(clone)
    if old and old.url == server.url:
        known = {path: server if each == old else each for path, each in known.items()}
    _save(known | {clone: server})


def disconnect(folder: Path) -> bool:
    """Returns whether any other clone is still connected."""
    others = {clone: server for clone, server in servers().items() if clone != _clone(folder)}
    _save(others)
    return bool(others)


def own_file() -> Path:
    return Path.home() / ".config" / "memoryadmin" / "hook.json"


def read_json(file: Path) -> dict[str, Any]:
    try:
        found = json.loads(file.read_bytes().strip() or b"{}") if file.exists() else {}
    except ValueError:
        found = None
    if not isinstance(found, dict):
        raise Problem(f"{file} is not a JSON object. Mend or remove it.")
    return found


def write_json(file: Path, content: dict[str, Any]) -> None:
    """Whole or not at all, and readable by its owner alone."""
    file = file.resolve()  # Settings are often a link into a repository of dotfiles.
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f"{file.name}.{os.getpid()}")
    partial.touch(0o600, exist_ok=False)
    partial.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    partial.replace(file)


def _save(known: dict[str, Server]) -> None:
    write_json(own_file(), {clone: server._asdict() for clone, server in known.items()})


def _scope_in(file: Path) -> str:
    import tomllib  # Late, as most repositories have no such file.

    try:
        settings = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except ValueError:
        settings = {}
    scope = settings.pop("scope", None)
    if settings or not (isinstance(scope, str) and SCOPE.fullmatch(scope)):
        raise Problem(f'{REPOSITORY_FILE} must hold one setting, such as scope = "repo:orchard".')
    return scope


def _clone(folder: Path) -> str:
    """A worktree counts as the clone that it was added to, if that clone's records agree."""
    link = root_of(folder) / ".git"
    if link.is_file():
        records = (link.parent / _line(link).removeprefix("gitdir: ")).resolve()
        back = records / "gitdir"
        is_worktree = records.match(".git/worktrees/*") and back.is_file()
        if is_worktree and (records / _line(back)).resolve() == link:
            return str(records.parents[2])
    return str(link.parent)


def _line(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).strip()
