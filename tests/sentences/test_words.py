import pytest

from sentences.words import count_tokens, terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She's running the tests", ["run", "test"]),
        ("Codename ZEBRA-7741", ["codenam", "zebra", "7741"]),
        ("Sam’s CAFÉ", ["sam", "cafe"]),
        ("C++ and C#", ["c++", "c#"]),
        ("¿Dónde está la tienda?", ["tienda"]),
        ("我喜欢喝绿茶", ["喝绿", "绿茶"]),
        ("项目使用PostgreSQL", ["项目", "postgresql"]),
        ("東京でコーヒーを飲みます", ["東京", "コーヒー", "飲"]),
        ("すしが好きです", ["すし"]),
        ("커피를", ["커피"]),
        ("What is it?!", []),
        ("", []),
    ],
)
def test_terms_are_the_stemmed_content_words(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Prefers short replies in Spanish, with examples where they help.",
        "def add(a, b):\n    return {'sum': a + b}",
        "用户喜欢喝绿茶，住在上海。",
        "Build 20240117 failed with exit code 137.",
    ],
)
def test_token_estimate_is_near_a_real_count_and_not_under_it(text, models):
    real = len(models.english_recall_vocabulary.pieces(text))
    assert real <= count_tokens(text) <= 1.5 * real


def test_empty_text_has_no_tokens():
    assert count_tokens("") == 0
