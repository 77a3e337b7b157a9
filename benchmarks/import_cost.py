"""CPU time and peak memory of `memoryadmin import`, for a long file against a short one.

    python benchmarks/import_cost.py [--rows 200 2000] [--repeated]

Each person has ten facts, so each row is also compared with those kept before it. Few rows have
the same words, unless --repeated draws them all from 29 sentences.
"""

import argparse
import calendar
import csv
import io
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

MANAGE = Path(__file__).resolve().parent.parent / "manage.py"
SEED = """
from accounts.actions import agents, tenants
from accounts.actor import Actor

agents.put_agent(Actor.operator(tenants.create_tenant("acme").tenant), "helper", memory=True)
"""
FACTS = {
    "Lives in {}.": ("Lisbon", "Oslo", "Leeds", "Osaka", "Quito"),
    "Works as {}.": ("a nurse", "a baker", "an architect", "a teacher"),
    "Has a cat named {}.": ("Marzipan", "Biscuit", "Tofu"),
    "Prefers {} seats on flights.": ("aisle", "window"),
    "Plays {} at weekends.": ("tennis", "chess", "football"),
    "Likes {} food.": ("Thai", "Greek", "Mexican"),
    "Uses {} for work.": ("Linux", "a Mac", "Windows"),
    "Prefers replies in {}.": ("Spanish", "French", "English"),
    "Drives {}.": ("a van", "an electric car"),
    "Is learning {}.": ("the piano", "to sail", "pottery"),
}


def run(home: Path, *arguments: str) -> tuple[float, float]:
    """A command's peak resident megabytes and its CPU seconds."""
    environment = os.environ | {"MEMORYADMIN_HOME": str(home), "DATABASE_URL": "", "REDIS_URL": ""}
    command = [sys.executable, MANAGE, *arguments]
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"memoryadmin {arguments[0]} failed.")
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_maxrss / per_megabyte, usage.ru_utime + usage.ru_stime


def sample(rows: int, *, is_varied: bool) -> bytes:
    choose, stream = random.Random(rows).choice, io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(("user", "text"))
    for person in range(rows // len(FACTS)):
        for sentence, values in FACTS.items():
            text = sentence.format(choose(values))
            if is_varied:
                month, year = choose(calendar.month_name[1:]), choose(range(1990, 2025))
                text = f"{text[:-1]}, since {month} {year}."
            writer.writerow((f"{rows}-{person}", text))
    return stream.getvalue().encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs=2, default=[200, 2000])
    parser.add_argument("--repeated", action="store_true")
    options = parser.parse_args()
    few, many = sorted(options.rows)
    with tempfile.TemporaryDirectory() as folder:
        home, costs = Path(folder), []
        run(home, "migrate", "--verbosity=0")
        run(home, "shell", "--verbosity=0", "--command", SEED)
        for rows in (few, many):
            file = home / "facts.csv"
            file.write_bytes(sample(rows, is_varied=not options.repeated))
            costs.append(run(home, "import", "acme", str(file), "--agent=helper"))
            print(f"{rows:>7,} rows  {costs[-1][0]:6.1f} MB  {costs[-1][1]:6.1f} s", flush=True)
    (low_peak, low_time), (high_peak, high_time) = costs
    print(f"Peak memory, longer against shorter: {high_peak / low_peak:.2f}")
    print(f"CPU time for each further row: {1000 * (high_time - low_time) / (many - few):.1f} ms")


if __name__ == "__main__":
    main()
