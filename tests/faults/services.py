"""A Redis, a PostgreSQL, a pooler and a small disk of the tests' own, which they may break."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import redis
from psycopg.conninfo import conninfo_to_dict

from tests.servers import eventually, free_port, kill, needs


class Service:
    refusal: type[Exception]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.crash()

    def start(self):
        self.process = self.launch()
        eventually(self._answers)

    def _answers(self):
        assert self.process.poll() is None
        try:
            self.ping()
        except self.refusal:
            return False
        return True


class Redis(Service):
    refusal = redis.ConnectionError

    def __init__(self):
        needs(shutil.which("redis-server"), "Redis is not installed")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"

    def launch(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True)

    def ping(self):
        with redis.from_url(self.url) as client:
            client.ping()

    def crash(self):
        kill(self.process)


class Postgres(Service):
    refusal = psycopg.OperationalError

    def __init__(self, folder):
        found = shutil.which("initdb") or max(
            Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
        )
        needs(found, "PostgreSQL's server is not installed")
        self.programs, self.folder, self.port = Path(found).resolve().parent, folder, free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        folder.mkdir()
        self.account = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL will not run as root.
            self.account["user"] = "nobody"
            shutil.chown(folder, "nobody")
        options = ("--username=postgres", "--auth=trust", "--encoding=UTF8", "--wal-segsize=1")
        initdb = [self.programs / "initdb", *options, "--no-locale", "--no-sync", folder]
        subprocess.run(initdb, check=True, **self.account)

    def launch(self):
        address = ("-h", "127.0.0.1", "-p", str(self.port), "-k", "")
        command = [self.programs / "postgres", "-D", self.folder, *address]
        return subprocess.Popen(command, **self.account)

    def ping(self):
        psycopg.connect(self.url).close()

    def crash(self):
        """PostgreSQL's immediate shutdown: no checkpoint, and recovery at the next start."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()


class PgBouncer(Service):
    """In transaction mode, with fewer connections than clients, taken in turn."""

    refusal = psycopg.OperationalError

    def __init__(self, folder, database_url):
        self.program = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")
        needs(self.program, "PgBouncer is not installed")
        port, behind = free_port(), conninfo_to_dict(database_url)
        self.url = f"postgres://{behind['user']}@127.0.0.1:{port}/pooled"
        self.file = folder / "pgbouncer.ini"
        self.file.write_text(
            f"[databases]\npooled = {' '.join(map('='.join, behind.items()))}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\n"
            "default_pool_size = 4\nserver_round_robin = 1\n"
        )

    def launch(self):
        account = ["--user", "nobody"] if os.geteuid() == 0 else []  # It will not run as root.
        command = [self.program, "--quiet", *account, self.file]
        return subprocess.Popen(command, start_new_session=True)

    def ping(self):
        psycopg.connect(self.url).close()

    def crash(self):
        kill(self.process)


@contextmanager
def open_folder():
    """Unlike pytest's, one that PostgreSQL's account can enter."""
    with tempfile.TemporaryDirectory(prefix="memoryadmin-faults-") as name:
        Path(name).chmod(0o711)
        yield Path(name)


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=711", "tmpfs", folder]
    is_mounted = shutil.which("mount") and not subprocess.run(mount, capture_output=True).returncode
    needs(is_mounted, "Mounting a small disk needs Linux and root")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk, leaving):
    """The disk with only so many bytes free."""
    assert disk.is_mount()
    filler = disk / "filler"
    try:
        with filler.open("wb", buffering=0) as file:
            with suppress(OSError):
                while file.write(bytes(2**20)):
                    pass
            file.truncate(file.tell() - leaving)
        yield
    finally:
        filler.unlink()
