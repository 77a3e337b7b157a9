"""What one tenant's flood costs another, and the memory that a web process takes under it.

python -m benchmarks.flood    # On Linux. TEST_DATABASE_URL selects PostgreSQL.
"""

import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import httpx

from benchmarks.speed.sample import table
from tests.servers import Server, empty_database
from tests.tenants import Tenant, stated

CONNECTIONS = (32, 300, 1000)
SECONDS = 4
RUN_UP = 1.5
QUERY = '{"query": "What do they enjoy?"}'


def recall_times(agent: httpx.Client) -> list[float]:
    times, ends = [], time.monotonic() + SECONDS
    while (began := time.monotonic()) < ends:
        agent.post("/recall", json={"query": "What do they enjoy?"}).raise_for_status()
        times.append((time.monotonic() - began) * 1000)
    return times


def flood(port: int, token: str, connections: int) -> Counter[int]:
    """Recalls as fast as they are answered. Retry-After is ignored."""
    ends = time.monotonic() + SECONDS + 2 * RUN_UP
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def ask(_: int) -> Counter[int]:
        connection, statuses = HTTPConnection("127.0.0.1", port, timeout=120), Counter[int]()
        while time.monotonic() < ends:
            connection.request("POST", "/api/v1/recall", QUERY, headers)
            reply = connection.getresponse()
            reply.read()
            statuses[reply.status] += 1
        return statuses

    with ThreadPoolExecutor(connections) as pool:
        return sum(pool.map(ask, range(connections)), Counter[int]())


def peak_megabytes(server: Server) -> float:
    status = Path(f"/proc/{server.logged()[-1]['pid']}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def row(connections: int, times: list[float], server: Server, statuses: Counter[int]) -> list[str]:
    figures = (connections, statistics.median(times), max(times), peak_megabytes(server))
    replies = ", ".join(f"{count:,} of {status}" for status, count in sorted(statuses.items()))
    return [*(f"{figure:,.0f}" for figure in figures), replies]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, empty_database() as url:
        server = Server(Path(folder, "home"), DATABASE_URL=url)
        loud = server.create_tenant("loud")
        with server, ProcessPoolExecutor(1) as elsewhere:  # So that it slows only the server.
            app = server.api(loud["app_key"])
            app.put("/agents/helper", json={"memory": True})
            token = app.post("/tokens", json={"user": "ana", "agent": "helper"}).json()["token"]
            quiet = Tenant(server).agent_for("ana")
            for agent in (quiet, server.api(token)):
                agent.post("/facts", json=stated("Enjoys chess.")).raise_for_status()
            rows = [row(0, recall_times(quiet), server, Counter())]
            for connections in CONNECTIONS:
                flooding = elsewhere.submit(flood, server.port, token, connections)
                time.sleep(RUN_UP)
                times, statuses = recall_times(quiet), flooding.result()
                rows.append(row(connections, times, server, statuses))
    table(("Flooding connections", "Median, ms", "Slowest, ms", "Peak, MB", "Its replies"), rows)


if __name__ == "__main__":
    main()
