"""A large import on the embedded server: its time, memory and locks, and recalls beside it.

python -m benchmarks.background.big_import [--rows 20000]    # On Linux

TEST_DATABASE_URL selects PostgreSQL.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from benchmarks.background import deployment
from tests.servers import Server
from tests.tenants import Tenant, stated

QUIET_SECONDS = 5
PAUSE = 0.1


def recall_times(agents: list[httpx.Client], is_over: Callable[[], bool]) -> list[list[float]]:
    times: list[list[float]] = [[] for _ in agents]
    while not is_over():
        for agent, its_times in zip(agents, times, strict=True):
            began = time.monotonic()
            agent.post("/recall", json={"query": "What do they enjoy?"}).raise_for_status()
            its_times.append((time.monotonic() - began) * 1000)
            time.sleep(PAUSE)
    return times


def describe(times: list[float]) -> str:
    p99 = sorted(times)[len(times) * 99 // 100]
    spread = f"median {statistics.median(times):.1f} ms, p99 {p99:.1f}, longest {max(times):.1f}"
    return f"{spread}, of {len(times):,}"


def peak_megabytes(server: Server) -> float:
    """Of the web process, which is also the one that imports."""
    children = Path(f"/proc/{server.process.pid}/task").glob("*/children")
    pids = [pid for file in children for pid in file.read_text().split()]
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in pids)
    return max(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000)
    rows = parser.parse_args().rows
    with deployment.prepared(with_redis=False) as server:
        server.program = (sys.executable, "-m", "benchmarks.background.timed_server")
        with server, ThreadPoolExecutor(1) as aside:
            tenants = {"the same tenant": Tenant(server), "another tenant": Tenant(server)}
            agents = [tenant.agent_for("ana") for tenant in tenants.values()]
            for agent in agents:
                agent.post("/facts", json=stated("Enjoys chess.")).raise_for_status()
            ends = time.monotonic() + QUIET_SECONDS
            quiet = recall_times(agents, lambda: time.monotonic() > ends)
            before, locks = peak_megabytes(server), server.home / "locks"
            locks.write_text("")
            running = aside.submit(deployment.run_import, tenants["the same tenant"].slug, rows)
            busy = recall_times(agents, running.done)
            checking, writing, counts = running.result()
            print(f"{rows:,} rows: checked in {checking:.0f} s, written in {writing:.0f} s")
            print(f"Outcomes: {counts}")
            print(f"Peak memory: {before:.0f} MB before, {peak_megabytes(server):.0f} MB after")
            print(f"The lock was held for: {describe([*map(float, locks.read_text().split())])}")
            for name, alone, beside in zip(tenants, quiet, busy, strict=True):
                print(f"Recall in {name}, before: {describe(alone)}")
                print(f"Recall in {name}, beside: {describe(beside)}")


if __name__ == "__main__":
    main()
