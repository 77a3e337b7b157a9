"""What the gate stores, holds and refuses of each class, and what it costs."""

import runpy
from collections import Counter, defaultdict
from pathlib import Path
from time import thread_time

from benchmarks.quality.through_api import App, rows
from sentences.encoder import Encoder
from sentences.judge import Judge
from sentences.normalise import clean


def report(data: Path, app: App) -> None:
    expand = runpy.run_path(str(data / "placeholders.py"))["expand"]
    outcomes: dict[tuple[bool, str], Counter[str]] = defaultdict(Counter)
    for row in rows(data, "gate.*.jsonl"):
        reply = app.remember(app.new_person(), expand(row["text"]))
        outcomes[row["lang"] != "en", row["label"]][reply["outcome"]] += 1
    print(f"{'Gate, through the API':36}{'rows':>6}{'stored':>9}{'held':>9}{'refused':>9}")
    for (foreign, label), counts in sorted(outcomes.items()):
        shares = (counts[outcome] / counts.total() for outcome in ("stored", "held", "refused"))
        name = f"{label}, {'other languages' if foreign else 'English'}"
        print(f"  {name:34}{counts.total():6}" + "".join(f"{share:9.1%}" for share in shares))


def report_cost(data: Path, encoder: Encoder, judge: Judge) -> None:
    encoding = judging = 0.0
    for row in rows(data, "gate.*.jsonl"):
        started = thread_time()
        tokens = encoder.encode_tokens(row["text"])
        encoded = thread_time()
        judge.assess(clean(row["text"]), tokens)
        encoding, judging = encoding + encoded - started, judging + thread_time() - encoded
    print(f"Reading and judging a text costs {(encoding + judging) / encoding:.2f} encodings")
