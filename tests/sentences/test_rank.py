import pytest

from sentences.rank import rank
from sentences.sentence import Sentence

SPANISH = "Prefers replies in Spanish."
VEGETARIAN = "Is vegetarian."
PYTEST = "The API service uses pytest with xdist."
CODENAME = "Project codename is ZEBRA-7741."
MARIA = "Maria leads the design team."
TEA = "The user likes green tea."
FACTS = [SPANISH, VEGETARIAN, PYTEST, CODENAME, MARIA, TEA]
UNSPACED = ["用户喜欢喝绿茶。", "养了一只猫。", "東京に住んでいます。", "毎朝コーヒーを飲みます。"]


def recall(query, facts, models):
    stored = [Sentence.from_bytes(fact, Sentence.read(fact, models).to_bytes()) for fact in facts]
    matches = rank(models, query, stored)
    return [facts[match.index] for match in matches]


@pytest.mark.parametrize(
    ("query", "fact"),
    [
        ("What language should I reply in?", SPANISH),
        ("Suggest somewhere for dinner", VEGETARIAN),
        ("how do I run the tests", PYTEST),
        ("xdist", PYTEST),
        ("7741", CODENAME),
        ("Who is Maria?", MARIA),
        ("What does the user drink?", TEA),
    ],
)
def test_relevant_fact_comes_first_and_is_found_alone_too(query, fact, models):
    assert recall(query, FACTS, models)[0] == fact
    assert recall(query, [fact], models) == [fact]


@pytest.mark.parametrize(
    "query", ["What is the capital of Peru?", "What car does the user drive?", "hello", "???", ""]
)
def test_unrelated_query_finds_nothing(query, models):
    assert recall(query, FACTS, models) == []
    assert [fact for fact in FACTS if recall(query, [fact], models)] == []
    assert recall(query, FACTS, None) == []


def test_no_candidates_give_no_matches(models):
    assert recall("dinner", [], models) == []


def test_facts_that_are_all_relevant_are_all_found(models):
    facts = [VEGETARIAN, "Loves Thai food.", "Avoids very spicy dishes."]
    assert set(recall("What should I eat?", facts, models)) == set(facts)


@pytest.mark.parametrize("count", [1, 3])
def test_a_question_about_a_named_person_finds_its_fact_first(count, models):
    facts = ["Natalie collects stamps.", "Natalie drives a van.", "Natalie fears wasps."][:count]
    assert recall("What does Natalie collect?", facts, models)[0] == facts[0]


def test_name_that_picks_out_one_fact_recalls_it(models):
    assert recall("Email Maria about the launch next week", FACTS, models)[0] == MARIA


def test_question_at_the_end_of_a_long_turn_is_heard(models):
    story = "The bridge was closed this morning and the queue went back for miles. " * 30
    assert recall(story + "How do I run the tests?", FACTS, models)[0] == PYTEST


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("我应该给他买什么绿茶？", [0]),
        ("茶", [0]),
        ("我的猫叫什么名字？", [1]),
        ("東京の天気は？", [2]),
        ("コーヒーは好きですか", [3]),
        ("秘鲁的首都是哪里？", []),
        ("用户喜欢什么电影？", []),
        ("12の二乗はいくつですか", []),
    ],
)
def test_chinese_and_japanese_are_recalled_by_a_shared_word(query, found, models):
    assert recall(query, UNSPACED, models) == [UNSPACED[index] for index in found]


def test_sharing_a_language_is_no_reason_to_recall(models):
    facts = ["Vive en Madrid con su familia.", "Le gusta el café sin azúcar."]
    assert recall("¿Quién escribió el Quijote?", facts, models) == []
    assert recall("¿Cómo toma el café?", facts, models) == [facts[1]]


def test_without_a_model_more_and_rarer_words_rank_higher():
    facts = ["Deploys on Monday.", "Deploys the gateway.", "Owns the gateway.", "Deploys by hand."]
    found = recall("deploying the gateway", [*facts, VEGETARIAN], None)
    assert found == [facts[1], facts[2], facts[0], facts[3]]


def test_facts_with_and_without_vectors_rank_together(models):
    candidates = [
        Sentence.read(SPANISH, None),
        Sentence.read(VEGETARIAN, models),
        Sentence.read("Has dinner at eight.", None),
    ]
    matches = rank(models, "Suggest somewhere for dinner", candidates)
    why = {match.index: (match.meaning > 0, match.words > 0) for match in matches}
    assert why == {1: (True, False), 2: (False, True)}
    assert [match.score for match in matches] == [match.meaning + match.words for match in matches]
