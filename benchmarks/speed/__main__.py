"""Measure speed, as ratios within one run: python -m benchmarks.speed

It uses PostgreSQL when TEST_DATABASE_URL names a server on which it may make databases.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.speed import over_http

ROOT = Path(__file__).parents[2]
PEERS = ("mem0ai", "langgraph", "langgraph-checkpoint-sqlite")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--people", type=int, default=20_000, help="in the large store, 50 facts each"
    )
    parser.add_argument("--rounds", type=int, default=1000)
    parser.add_argument("--peers", metavar="PYTHON", help="one that can load SQLite extensions")
    arguments = parser.parse_args()
    if 0 < arguments.people < over_http.SMALL:
        parser.error(f"--people must be 0, or at least {over_http.SMALL}.")
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.people:
            over_http.report(Path(scratch), arguments.people, arguments.rounds)
        if arguments.peers:
            beside_peers(Path(scratch, "peers"), arguments.peers)


def beside_peers(folder: Path, python: str) -> None:
    """The peers are installed here, for this run only."""
    from uv import find_uv_bin

    uv, inner = find_uv_bin(), folder / "bin" / "python"
    subprocess.run([uv, "venv", "--quiet", "--python", python, folder], check=True)
    install = [uv, "pip", "install", "--quiet", "--python", inner, "-r", "pyproject.toml", *PEERS]
    subprocess.run(install, check=True, cwd=ROOT)
    private = {"MEMORYADMIN_HOME": str(folder / "home"), "MEM0_DIR": str(folder / "mem0")}
    environment = os.environ | private | {"DATABASE_URL": "", "MEM0_TELEMETRY": "False"}
    subprocess.run([inner, "-m", "benchmarks.speed.peers"], check=True, cwd=ROOT, env=environment)


main()
