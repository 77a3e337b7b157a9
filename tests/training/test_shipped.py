import subprocess
import sys

from sentences.concerns import Concern
from sentences.models.weights import TRAINED
from sentences.subjects import Subject
from training import reading, recipes


def test_shipped_adapters_were_made_from_todays_examples():
    assert recipes.stale() == [], "Train them again: see training/README.md."


def test_a_changed_example_makes_its_adapters_stale(tmp_path, monkeypatch):
    for folder in reading.EXAMPLES.iterdir():
        if folder.name != "learn":
            (tmp_path / folder.name).symlink_to(folder)
    (tmp_path / "learn").mkdir()
    (tmp_path / "learn" / "en.one.txt").write_text("[[i keep bees]]\n")
    before = set(recipes.stale())
    monkeypatch.setattr(reading, "EXAMPLES", tmp_path)
    assert set(recipes.stale()) == before | {"learn", "english_pairs", "other_pairs"}


def test_what_ships_is_at_most_15_megabytes():
    assert 0 < sum(path.stat().st_size for path in TRAINED.iterdir()) <= 15_000_000


def test_every_label_and_mark_in_the_examples_is_known():
    labels = {label for one in reading.gate() for label in one.labels}
    assert labels == {"ok", "convention", *Concern, *Subject}
    assert {pair.mark for pair in reading.pairs("compare")} == set("x=>~*")
    assert {pair.mark for pair in reading.pairs("shows")} == set("+-")


def test_loading_the_models_imports_no_pytorch_and_leaves_nothing_in_home(tmp_path):
    code = (
        "import os, sys, huggingface_hub.constants\n"
        f"os.environ['HOME'] = os.environ['XDG_CACHE_HOME'] = {str(tmp_path)!r}\n"
        "os.environ.pop('ORT_DISABLE_TELEMETRY', None)\n"
        "from sentences.models import loading\n"
        "loading.load()\n"
        "assert not {'torch', 'training'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert list(tmp_path.iterdir()) == []
