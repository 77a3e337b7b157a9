"""An import and a rescan with one Celery worker, and with more. Each worker needs a core.

TEST_DATABASE_URL=postgres://… python -m benchmarks.background.workers [--rows 2000] [--workers 1 2]
"""

import argparse
import os
import sys
from contextlib import ExitStack

import redis

from benchmarks.background import deployment
from tests.servers import Server, stop


def listening(server: Server) -> int:
    with redis.from_url(server.environment["REDIS_URL"]) as client:
        return sum(each["cmd"] == "brpop" for each in client.client_list())


def measure(slug: str, rows: int) -> dict[str, float]:
    from accounts.actions import agents, tenants
    from accounts.actor import Actor
    from accounts.models import Tenant
    from facts.upkeep import rescan

    operator = Actor.operator(tenants.create_tenant(slug).tenant)
    agents.put_agent(operator, "helper", memory=True)
    tenants.set_policy(operator, allowed_categories=["health"])
    checking, writing, counts = deployment.run_import(slug, rows)
    tenants.set_policy(operator, allowed_categories=[])
    scan = deployment.seconds_until(lambda: not rescan.is_under_way(Tenant.objects.get(slug=slug)))
    print(f"  outcomes: {counts}")
    return {"check": checking, "write": writing, "whole import": checking + writing, "rescan": scan}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()
    if not os.environ.get("TEST_DATABASE_URL"):
        sys.exit("Set TEST_DATABASE_URL to a PostgreSQL on which a database can be made.")
    with deployment.prepared(with_redis=True) as server, ExitStack() as processes:
        processes.callback(stop, server.spawn("beat"))
        first = None
        for count in sorted(set(options.workers)):
            for _ in range(count - listening(server)):
                processes.callback(stop, server.spawn("worker"))
            deployment.seconds_until(lambda count=count: listening(server) == count)
            print(f"{count} at work on {options.rows:,} rows", flush=True)
            times = measure(f"workers-{count}", options.rows)
            first = first or times
            for name, seconds in times.items():
                print(f"  {name:14}{seconds:7.1f} s {first[name] / seconds:5.2f} times as fast")
        print(server.log.read_text(), end="")


if __name__ == "__main__":
    main()
