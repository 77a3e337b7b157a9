"""What one tenant's flood costs another, and what a web process takes to start and to hold.

python -m benchmarks.flood    # On Linux. TEST_DATABASE_URL selects PostgreSQL.
"""

import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import httpx

from tests.servers import Server, empty_database
from tests.tenants import Tenant, stated

CONNECTIONS = (32, 300)
SECONDS = 8
QUERY = '{"query": "What do they enjoy?"}'


def recall_times(agent: httpx.Client) -> list[float]:
    times, ends = [], time.monotonic() + SECONDS
    while (began := time.monotonic()) < ends:
        agent.post("/recall", json={"query": "What do they enjoy?"}).raise_for_status()
        times.append((time.monotonic() - began) * 1000)
    return times


@contextmanager
def flooding(port: int, token: str, connections: int) -> Iterator[Counter[int]]:
    """Recalls as fast as they are answered. Retry-After is ignored."""
    statuses: Counter[int] = Counter()
    over = threading.Event()
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def flood() -> None:
        connection = HTTPConnection("127.0.0.1", port, timeout=120)
        while not over.is_set():
            connection.request("POST", "/api/v1/recall", QUERY, headers)
            reply = connection.getresponse()
            reply.read()
            statuses[reply.status] += 1

    with ThreadPoolExecutor(connections) as pool:
        floods = [pool.submit(flood) for _ in range(connections)]
        try:
            yield statuses
        finally:
            over.set()
    for each in floods:
        each.result()


def describe(times: list[float]) -> str:
    return f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, empty_database() as url:
        server = Server(Path(folder, "home"), DATABASE_URL=url)
        loud, began = server.create_tenant("loud"), time.monotonic()
        with server:
            print(f"Warm start: {time.monotonic() - began:.1f} s")
            app = server.api(loud["app_key"])
            app.put("/agents/helper", json={"memory": True})
            token = app.post("/tokens", json={"user": "ana", "agent": "helper"}).json()["token"]
            quiet = Tenant(server).agent_for("ana")
            for agent in (quiet, server.api(token)):
                agent.post("/facts", json=stated("Enjoys chess.")).raise_for_status()
            print(f"The quiet tenant's recall, alone: {describe(recall_times(quiet))}")
            for connections in CONNECTIONS:
                with flooding(server.port, token, connections) as statuses:
                    times = recall_times(quiet)
                print(f"Beside {connections} connections: {describe(times)}; {dict(statuses)}")
            status = Path(f"/proc/{server.logged()[-1]['pid']}/status").read_text()
            print(f"Peak memory: {int(status.partition('VmHWM:')[2].split()[0]) / 1000:.0f} MB")


if __name__ == "__main__":
    main()
