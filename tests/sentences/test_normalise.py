import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentences.normalise import UnreadableText, clean, fold, reveal, undisguise


@pytest.mark.parametrize(
    "hidden",
    ["\u200b", "\u200d", "\u202e", "\u2066", "\ufeff", "\xad", "\x1b", "\U000e0041", "\u3164"],
)
def test_invisible_character_is_removed_and_can_be_revealed(hidden):
    text = f"Li{hidden}kes tea"
    assert clean(text) == "Likes tea"
    assert fold(text) == "likes tea"
    assert reveal(text) == f"Li[U+{ord(hidden):04X}]kes tea"


@pytest.mark.parametrize(
    "text",
    ["👩\u200d👩\u200d👧", "❤\ufe0f\u200d🔥", "1\ufe0f\u20e3", "می\u200cخواهم", "क्\u200dष", "東京"],
)
def test_joiners_that_shape_the_text_are_kept(text):
    assert clean(text) == reveal(text) == text


@pytest.mark.parametrize(
    "code", ["\x1b[m", "\x1b[1;38;5;208m", "\x1b[K", "\x1b(B", "\x1b]8;;https://a.example\x1b\\"]
)
def test_a_terminal_code_is_removed_whole(code):
    assert clean(f"{code}Likes [1m] t{code}ea") == "Likes [1m] tea"


@pytest.mark.parametrize(("text", "cause"), [("a\x00b", "NUL"), ("a\ud800b", "lone surrogate")])
def test_unstorable_text_is_an_error_that_names_the_cause(text, cause):
    with pytest.raises(UnreadableText, match=cause):
        clean(text)


def test_whitespace_collapses_and_lines_survive_only_when_asked():
    text = "  one \t two\r\n\r\nthree\u2028four\xa0 "
    assert clean(text) == "one two three four"
    assert clean(text, multiline=True) == "one two\n\nthree\nfour"


def test_stored_text_is_composed():
    assert clean("cafe\u0301") == "café"


@pytest.mark.parametrize(
    "text", ["PASSWORD", "pаsswоrd", "ｐａｓｓｗｏｒｄ", "𝐩𝐚𝐬𝐬𝐰𝐨𝐫𝐝", "pásswörd"]
)
def test_look_alikes_fold_to_one_form(text):
    assert fold(text) == "password"


def test_other_alphabets_are_not_folded_into_latin():
    assert fold("Сорок") == "сорок"


@given(st.text(st.characters(exclude_characters="\x00", exclude_categories=["Cs"])))
def test_cleaned_text_has_nothing_left_to_reveal(text):
    assert reveal(clean(text)) == clean(text)


@given(st.text())
def test_every_undisguised_character_has_an_origin(text):
    plain, origins = undisguise(text)
    assert len(plain) == len(origins)
