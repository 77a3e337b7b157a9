"""Peak memory of `memoryadmin export`, for a long history against a short one.

    python benchmarks/export_memory.py [--events 10000 1000000] [--format csv]

Each history is a few hundred real events, repeated by SQL. The repeats have no valid hashes, which
an export copies and does not check. Exports include text, their most costly form.
"""

import argparse
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

MANAGE = Path(__file__).resolve().parent.parent / "manage.py"
SEED = """
from accounts.actions import agents, people, tenants
from accounts.actor import Actor
from audit.vocabulary import Via
from facts.actions.remember import remember
from facts.drafts import Draft

operator = Actor.operator(tenants.create_tenant("acme").tenant)
agent, _ = agents.put_agent(operator, "helper", memory=True)
for number in range(50):
    person = Actor(operator.tenant, Via.PORTAL, people.mention(operator, f"person-{number}"))
    for text in ("Prefers replies in Spanish.", "Likes window seats.", "Uses metric units."):
        assert remember(person, Draft(text, agent=agent)).fact
"""


def run(home: Path, *arguments: str) -> tuple[float, float]:
    """A command's peak resident megabytes and its seconds."""
    environment = os.environ | {"MEMORYADMIN_HOME": str(home), "DATABASE_URL": "", "REDIS_URL": ""}
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, MANAGE, *arguments], env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"memoryadmin {arguments[0]} failed.")
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_maxrss / per_megabyte, time.monotonic() - started


def lengthen(home: Path, wanted: int) -> None:
    with closing(sqlite3.connect(home / "db.sqlite3")) as database, database:
        columns = [row[1] for row in database.execute("PRAGMA table_info(audit_event)")]
        copied = ", ".join(f'"{name}"' for name in columns if name not in ("id", "sequence"))
        while (length := database.execute("SELECT length FROM audit_chain").fetchone()[0]) < wanted:
            added = database.execute(
                f"INSERT INTO audit_event (sequence, {copied}) "
                f"SELECT sequence + ?, {copied} FROM audit_event WHERE sequence <= ?",
                [length, wanted - length],
            )
            database.execute("UPDATE audit_chain SET length = length + ?", [added.rowcount])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--format", choices=["csv", "jsonl"], default="csv")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home, peaks = Path(folder), []
        run(home, "migrate", "--verbosity=0")
        run(home, "shell", "--verbosity=0", "--command", SEED)
        for events in sorted(options.events):
            lengthen(home, events)
            file = str(home / f"{events}.zip")
            peak, seconds = run(
                home, "export", "acme", file, "--format", options.format, "--reason", "Benchmark"
            )
            peaks.append(peak)
            print(f"{events:>9,} events  {peak:6.1f} MB  {seconds:6.1f} s", flush=True)
        print(f"Peak memory, longest against shortest: {peaks[-1] / peaks[0]:.2f}")


if __name__ == "__main__":
    main()
