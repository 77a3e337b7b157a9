import pytest

from sentences.models import loading
from sentences.models.published import ALL, ENCODER, WEIGHTS, ModelUnavailable
from sentences.sentence import Sentence


@pytest.fixture
def folder(tmp_path):
    for published in ALL:
        for file in (WEIGHTS, published.tokenizer):
            link = published.locate(file, str(tmp_path))
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(published.locate(file))
    return str(tmp_path)


def test_models_from_a_folder_read_as_those_from_the_hub(folder, models):
    assert Sentence.read("Keeps bees.", loading.load(folder)) == Sentence.read(
        "Keeps bees.", models
    )


def test_other_weights_under_the_same_name_are_refused(folder):
    path = ENCODER.locate(WEIGHTS, folder)
    path.unlink()
    path.write_bytes(b"another model")
    with pytest.raises(ModelUnavailable, match="not the file of revision"):
        loading.load(folder)


def test_an_empty_folder_is_named_in_the_error(tmp_path):
    with pytest.raises(ModelUnavailable, match=tmp_path.name):
        loading.load(str(tmp_path))


def test_a_typed_marker_stays_text(models):
    for vocabulary in (
        models.vocabulary,
        models.english_vocabulary,
        models.english_recall_vocabulary,
    ):
        assert vocabulary.end not in vocabulary.pieces("one [SEP] two </s> three")
