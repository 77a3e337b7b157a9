import pytest

from sentences.sentence import Sentence, encode, vectors

TEXTS = ["Is vegetarian.", "Zoë plays chess on Mondays.", "住在上海。", ""]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("column", [bytes, memoryview])
def test_sentence_survives_storage(text, column, models):
    for sentence in (Sentence.read(text, models), Sentence.read(text, None)):
        assert Sentence.from_bytes(text, column(sentence.to_bytes())) == sentence


def test_stored_vector_is_the_models_own(models):
    text = "Prefers replies in Spanish."
    [stored] = vectors([Sentence.read(text, models)])
    assert stored @ encode(models, text) > 0.999


def test_stored_form_is_under_a_kilobyte(models):
    text = "The billing service keeps its invoices in a database that is backed up nightly."
    assert len(Sentence.read(text, models).to_bytes()) < 1024
