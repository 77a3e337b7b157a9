"""A whole deployment: embedded on SQLite, or the production stack on PostgreSQL and Redis."""

import os
from contextlib import ExitStack, contextmanager

from tests.faults.services import Postgres, Redis
from tests.servers import Server, kill, stop

ON_POSTGRES = bool(os.environ.get("TEST_DATABASE_URL"))
IS_FULL = os.environ.get("TEST_FAULTS") == "full"


class Stack:
    def __init__(self, server, postgres=None, redis=None):
        self.server, self.postgres, self.redis = server, postgres, redis
        self.background = {}

    def start(self):
        """All at once, as a container runtime would."""
        self.server.start()
        for role in ("worker", "beat") if self.redis else ():
            if role not in self.background or self.background[role].poll() is not None:
                self.background[role] = self.server.spawn(role)
        self.server.wait()

    def kill(self):
        kill(self.server.process)
        if self.redis:
            kill(self.background["worker"])

    def stop(self):
        for process in (*self.background.values(), self.server.process):
            stop(process)

    def last_ran(self, task):
        mark = self.server.home / "tasks" / task
        return mark.stat().st_mtime if mark.exists() else 0


@contextmanager
def deployed(folder, log):
    with ExitStack() as parts:
        postgres = redis = None
        environment = {}
        if ON_POSTGRES:
            postgres = parts.enter_context(Postgres(folder / "postgres"))
            redis = parts.enter_context(Redis())
            environment = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
        stack = Stack(Server(folder / "home", "--workers", "2", **environment), postgres, redis)
        stack.server.log = log
        parts.callback(stack.stop)
        stack.start()
        yield stack
