import pytest
from babel.messages import Catalog

from tests.translations import catalogues

ADVICE = "Run `make translations`, fill in what it lists, and run it again."


@pytest.mark.parametrize("language", catalogues.languages())
def test_every_string_is_translated_and_compiled(language):
    catalogue = catalogues.updated(language)
    assert list(catalogues.faults(catalogue)) == [], ADVICE
    is_compiled = catalogues.path_of(language, ".mo").read_bytes() == catalogues.compiled(catalogue)
    assert is_compiled, ADVICE


@pytest.mark.parametrize(
    ("english", "german", "fault"),
    [
        ("For %(name)s", "", "not translated"),
        ("For %(name)s", "Für %(Name)s", "placeholders differ"),
        ("For %(name)s", "Für jemanden", "placeholders differ"),
        ("Save", "%(name)s speichern", "placeholders differ"),
        (("A fact", "%(count)d facts"), ("Ein Eintrag", ""), "not translated"),
        (("A fact", "%(count)d facts"), ("Ein Eintrag", "Einträge"), "placeholders differ"),
    ],
)
def test_a_missing_string_or_changed_placeholder_is_a_fault(english, german, fault):
    catalogue = Catalog("de")
    catalogue.add(english, german)
    assert list(catalogues.faults(catalogue)) == [f"{fault}: {english!r}"]
