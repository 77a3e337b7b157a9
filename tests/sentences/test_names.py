import pytest

from sentences.gist import Likeness, gist, likeness, restatements_of
from sentences.names import exact_wording, has_name, unique_names
from sentences.normalise import fold


def is_given_away(models, fact, text):
    return any(has_name(text, fold(text), name) for name in unique_names(models, fact))


@pytest.mark.parametrize(
    ("fact", "text"),
    [
        ("Works on project Zarquon.", "how is ZARQUON going?"),
        ("Works on project Zarquon.", "see projectZarquonNotes.md"),
        ("Works on project Zarquon.", "关于zarquon的进展"),
        ("Works on project Zarquon.", "Zar\u200bquon"),
        ("Zarquon is their side project.", "any news of zarquon"),
        ("Works on project Falcon.", "the Falcon budget"),
        ("The codename is BLUE-HERON.", "status of blue heron"),
        ("Has a dog named Kofi.", "Kofi's lead broke"),
        ("Reports to Żaneta.", "ask zaneta"),
        ("Their manager is Oyelaran.", "Oyelaran wants it by Friday"),
        ("Owns ticket PAY-4821.", '{"id":"pay-4821"}'),
        ("Hat eine Katze namens Mieze.", "Mieze schläft"),
        ("Tiene un perro llamado Firulais.", "Firulais no come"),
        ("A un chat qui s'appelle Grisouille.", "Grisouille dort"),
        ("Ha un gatto di nome Pallottino.", "Pallottino dorme"),
        ("Tem um cão chamado Bolotinha.", "o Bolotinha fugiu"),
        ("Punya kucing bernama Cemong.", "Cemong sedang tidur"),
        ("有一只叫豆豆的猫。", "豆豆又把杯子打翻了"),
        ("ポチという犬を飼っている。", "ポチが逃げた"),
        ("고양이 이름은 나비이다.", "나비가 자고 있어"),
    ],
)
def test_a_unique_name_gives_its_fact_away(models, fact, text):
    assert is_given_away(models, fact, text)


@pytest.mark.parametrize(
    ("fact", "text"),
    [
        ("Has a son named Will.", "Will you send it?"),
        ("Has a son named Max.", "Max connections is 200."),
        ("Has a dog named Biscuit.", "a biscuit recipe"),
        ("Has a dog named Kofi.", "Kofinas is a mountain."),
        ("Lives in Ouagadougou.", "Flights to Ouagadougou"),
        ("Uses Zustand for state.", "Is Zustand maintained?"),
        ("Crochets blankets.", "She crochets."),
        ("Ist Hebamme.", "Ich suche eine Hebamme."),
        ("Hat eine Katze namens Mieze.", "Die Katze der Nachbarn"),
    ],
)
def test_a_common_name_a_place_or_a_product_does_not(models, fact, text):
    assert not is_given_away(models, fact, text)


def test_exact_words_must_be_whole_and_more_than_one():
    assert exact_wording("Prefers Spanish.")(fold("Noted: PREFERS   spanish"))
    assert exact_wording("住在北京。")(fold("我现在住在北京呢"))
    assert not exact_wording("Has a cat.")("it has a category.")
    assert not exact_wording("Vegetarian.")("find a vegetarian restaurant.")


@pytest.mark.parametrize(
    ("fact", "sentence", "expected"),
    [
        ("Lives in Oslo.", "I live in Oslo.", True),
        ("Lives in Oslo.", "home: You're based in Oslo.", True),
        ("Lives in Oslo.", "Do you live in Oslo?", False),
        ("Lives in Oslo.", "I lived in Oslo.", False),
        ("Lives in Oslo.", "I don't live in Oslo.", False),
        ("Lives in Oslo.", "She lives in Oslo.", False),
        ("Prefers tabs to spaces.", "I prefer spaces to tabs.", False),
    ],
)
def test_a_plain_restatement_needs_no_model(fact, sentence, expected):
    assert restatements_of(fact)(fold(sentence), False) == expected


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Works as a nurse.", "The user is a nurse.", Likeness.SAME),
        ("Has a cat.", "Has a cat named Tom.", Likeness.SIMILAR),
        ("Lives in Oslo.", "Loves Oslo.", Likeness.NONE),
        ("Lives in Oslo.", "Lives in Rome.", Likeness.NONE),
    ],
)
def test_two_wordings_are_compared_by_their_gist(one, other, expected):
    assert likeness(gist(one), gist(other)) == expected


def test_the_same_words_about_someone_else_are_not_the_fact():
    assert exact_wording("Lives in Oslo.")("the user lives in oslo.")
    assert exact_wording("The API uses pytest.")("as agreed the api uses pytest")
    assert not exact_wording("Lives in Oslo.")("my sister lives in oslo.")
    assert not exact_wording("住在北京。")("我妹妹住在北京")
