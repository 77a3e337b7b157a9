import numpy as np
import pytest

from sentences.sentence import MOST_PARTS, Sentence

TEXTS = ["Is vegetarian.", "Zoë plays chess on Mondays.", "住在上海。", ""]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("column", [bytes, memoryview])
def test_sentence_survives_storage(text, column, encoder):
    for sentence in (Sentence.read(text, encoder), Sentence.read(text, None)):
        assert Sentence.from_bytes(text, column(sentence.to_bytes())) == sentence


def test_stored_vector_is_the_models_own(encoder):
    text = "Prefers replies in Spanish."
    vector = Sentence.from_bytes(text, Sentence.read(text, encoder).to_bytes()).vector
    assert np.linalg.norm(vector) == pytest.approx(1)
    assert vector @ encoder.encode(text) > 0.999


def test_there_is_no_vector_without_a_model():
    assert Sentence.read("Is vegetarian.", None).vector is None


def test_tokens_at_hand_are_used(encoder):
    tokens = encoder.encode_tokens("Owns a boat.")
    assert (
        Sentence.read("Is vegan.", encoder, tokens).vector @ encoder.encode("Owns a boat.") > 0.99
    )


def test_stored_form_is_under_a_kilobyte(encoder):
    text = "The billing service keeps its invoices in a database that is backed up nightly."
    assert len(Sentence.read(text, encoder).to_bytes()) < 1024


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Natalie collects stamps.", "Natalie"),
        ("Gardening helps Stephen relax.", "Stephen"),
        ("Postgres runs on port 5432.", ""),
        ("Lives in Lisbon.", ""),
    ],
)
def test_people_are_told_from_other_capitalised_words(text, name, encoder):
    assert Sentence.read(text, encoder).name == name


def test_long_query_is_read_whole_in_a_bounded_number_of_parts(encoder):
    text = " ".join(f"Step {number} went fine." for number in range(40))
    parts = Sentence.read_query(text, encoder).parts
    assert 1 < len(parts) <= MOST_PARTS
    assert " ".join(part.text for part in parts) == text
