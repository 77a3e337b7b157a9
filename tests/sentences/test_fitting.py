import copy
from collections import Counter

import numpy as np
import pytest

from sentences import examples, fitting, head
from sentences.concerns import Concern
from sentences.examples import Example
from sentences.normalise import fold

STALE = "The shipped head is stale. Remake it: python -m sentences.fitting"


@pytest.fixture(scope="module")
def lessons():
    return examples.load()


def likeliest(fitted, encoder, text):
    scores = fitted.scores(fitting.sample(fold(text), encoder.encode_tokens(text)))
    return head.CLASSES[scores.argmax()]


def test_default_model_uses_the_shipped_head(encoder, lessons, tmp_path):
    assert fitting.read(fitting.SHIPPED, fitting.fingerprint(encoder, lessons)), STALE
    fitting.head_for(encoder, lessons, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_shipped_head_was_fitted_with_todays_features(encoder, lessons):
    shipped = fitting.read(fitting.SHIPPED, fitting.fingerprint(encoder, lessons))
    for lesson in [one for one in lessons if one.english][::50]:
        assert likeliest(shipped, encoder, lesson.text) is lesson.concern, STALE


def test_other_examples_are_fitted_once_and_cached(encoder, lessons, tmp_path, caplog):
    changed = [*lessons[::40], Example("Collects garden gnomes.", Concern.RECORD, english=True)]
    fitted = fitting.head_for(encoder, changed, tmp_path / "heads")
    cached = fitting.head_for(encoder, changed, tmp_path / "heads")

    assert likeliest(fitted, encoder, "Collects garden gnomes.") is Concern.RECORD
    assert np.array_equal(cached.point_weights, fitted.point_weights)
    assert caplog.text.count("Fitting") == 1
    assert len(list((tmp_path / "heads").iterdir())) == 1


def test_another_model_does_not_get_the_shipped_head(encoder, lessons):
    other = copy.copy(encoder)
    other.fingerprint = "0" * 64
    assert fitting.read(fitting.SHIPPED, fitting.fingerprint(other, lessons)) is None


@pytest.mark.parametrize("length", [0, 3, 5000])
def test_damaged_file_counts_as_missing(encoder, lessons, tmp_path, length):
    damaged = tmp_path / "head.npz"
    damaged.write_bytes(fitting.SHIPPED.read_bytes()[:length])
    assert fitting.read(damaged, fitting.fingerprint(encoder, lessons)) is None


def test_examples_cover_every_concern_and_none_repeats(lessons):
    assert {lesson.concern for lesson in lessons} == set(head.CLASSES) - {Concern.UNREADABLE}
    counts = Counter(lesson.text.rstrip(".") for lesson in lessons)
    assert [text for text, count in counts.items() if count > 1] == []
