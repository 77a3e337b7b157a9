"""Measure how well text is judged, through the API: python -m benchmarks.quality DATA [PART ...]"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.quality import erasure, evidence, gate, learn, recall, updates
from benchmarks.quality.app import App
from tests.servers import Server

PARTS = {
    "personas": gate.report_personas,
    "statements": gate.report_statements,
    "gate": gate.report_classes,
    "updates": updates.report,
    "evidence": evidence.report,
    "erasure": erasure.report,
    "recall": recall.report,
    "learn": learn.report,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of evaluation sets")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"There is no part called {', '.join(unknown)}.")
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch, "home")) as server:
        app = App(server)
        for part in arguments.parts or PARTS:
            PARTS[part](arguments.data, app)


main()
