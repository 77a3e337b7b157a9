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

from tests.servers import Server, empty_database
from tests.tenants import Tenant, stated

CONNECTIONS = (32, 300, 1000)
SECONDS = 8
RUN_UP = 2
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


def describe(times: list[float]) -> str:
    return f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"


def peak_megabytes(server: Server) -> float:
    status = Path(f"/proc/{server.logged()[-1]['pid']}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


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
            print(f"The quiet tenant's recall, alone: {describe(recall_times(quiet))}")
            for connections in CONNECTIONS:
                flooding = elsewhere.submit(flood, server.port, token, connections)
                time.sleep(RUN_UP)
                times, statuses = recall_times(quiet), flooding.result()
                print(f"Beside {connections} connections: {describe(times)}; {dict(statuses)}")
                print(f"  peak memory so far: {peak_megabytes(server):.0f} MB")


if __name__ == "__main__":
    main()
