"""Measure the gate, updates and recall: python -m benchmarks.quality DATA [--model MODEL]"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.quality import gate, recall, through_api, updates
from sentences import encoder as encoders
from sentences.judge import Judge
from tests.servers import Server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of evaluation sets")
    parser.add_argument("--model", default=encoders.DEFAULT_MODEL, help="a hub name or a folder")
    arguments = parser.parse_args()
    data, encoder = arguments.data, encoders.load(arguments.model, download=True)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        judge = Judge(encoder, home / "cache")  # Another model's head is fitted now, once.
        with Server(home, MEMORYADMIN_MODEL=arguments.model) as server:
            app = through_api.App(server)
            gate.report(data, app)
            through_api.report_updates(data, app)
            through_api.report_preferences(data, app)
        gate.report_cost(data, encoder, judge)
    updates.report(data, encoder)
    recall.report(data, encoder)


main()
