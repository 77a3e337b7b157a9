import pytest

from sentences.languages import in_unread_script, other_scripts_read_by


def test_default_model_reads_no_other_script(encoder):
    assert other_scripts_read_by(encoder) == frozenset()


@pytest.mark.parametrize(
    ("text", "also_read", "unread"),
    [
        ("любит чай", set(), True),
        ("любит чай", {"CYRILLIC"}, False),
        ("ሻይ ይወዳል", {"CYRILLIC"}, True),
        ("goes by саша at work", set(), False),
        ("uses α for the learning rate", set(), False),
        ("lives in łódź 🙂", set(), False),
    ],
)
def test_only_a_script_that_the_model_lacks_is_unread(text, also_read, unread):
    assert in_unread_script(text, frozenset(also_read)) is unread
