"""Running a page's code samples as its reader would.

The `sh` blocks run in order in one shell, and then the `python` blocks as one program. A block
under `<!-- not run: why -->` is left out. Each line of a block under `<!-- prints -->` must be a
line of the output, with "…" standing for anything.
"""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(
    r"(?:^<!-- (?P<note>[^\n]*) -->\n)?^```(?P<language>\w*)\n(?P<code>.*?)^```$", re.M | re.S
)
LANGUAGES = {"sh": "sh", "bash": "sh", "shell": "sh", "python": "python"}


@dataclass(frozen=True)
class Page:
    text: str

    def code(self, language):
        return "\n".join(
            block["code"]
            for block in BLOCK.finditer(self.text)
            if LANGUAGES.get(block["language"]) == language
            and not (block["note"] or "").startswith("not run: ")
        )

    @property
    def promised(self):
        blocks = [block for block in BLOCK.finditer(self.text) if block["note"] == "prints"]
        return [line for block in blocks for line in block["code"].splitlines()]

    def run(self, url, environment, folder):
        """Pages share a server, so each tenant that they create gets a name of its own."""
        program = self.code("python").replace("http://127.0.0.1:8000", url)
        (folder / "samples.py").write_text(program, encoding="utf-8")
        shell = self.code("sh").replace("http://127.0.0.1:8000", url)
        shell = re.sub(r"createtenant [\w-]+", rf"\g<0>-{uuid4().hex[:8]}", shell)
        command = ["bash", "-euo", "pipefail", "-c", f"{shell}\npython samples.py"]
        self.check(run(command, env=environment, cwd=folder))

    def check(self, output):
        for line in self.promised:
            pattern = ".*".join(map(re.escape, line.split("…")))
            assert re.search(f"^{pattern}$", output, re.M), f"{line!r} is not in:\n{output}"


def page(name):
    return Page((ROOT / name).read_text(encoding="utf-8"))


def run(command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def on_path(environment, *folders):
    return environment | {"PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]])}
