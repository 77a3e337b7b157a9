import json

import pytest

from sentences.echoes import Echoes


@pytest.fixture
def echoes(models):
    return lambda *texts: Echoes(
        texts, rare_words=True, vocabulary=models.english_vocabulary._tokenizer
    )


@pytest.mark.parametrize(
    ("fact", "text"),
    [
        ("Prefers Spanish.", "Noted: PREFERS   spanish"),
        ("Prefers Spanish.", "I really prefer Spanish, thanks"),
        ("Prefers short answers.", "You said you preferred brief replies."),
        ("Walks the dog before work.", "I'm usually walking my dog just before work"),
        ("Has two children.", "I have 2 kids"),
        ("The stand-up is at 3pm on Mondays.", "Monday's stand up: 15:00"),
        ("Lives in Oslo with a partner.", "She and her partner are living in Oslo."),
        ("Lives in Oslo.", json.dumps({"note": "profile:\nlives_in_oslo"})),
        ("Nadia studies marine biology.", "I study marine biology"),
        ("Is vegetarian.", "I'm a strict vegetarian"),
        ("Is vegetarian.", '{"diet": "vegetarian"}'),
        ("Nadia likes jazz.", "I like jazz"),
        ("The user prefers Spanish.", "I prefer Spanish"),
        ("住在北京。", "你好，我现在住在北京呢"),
        ("喜欢喝绿茶", json.dumps({"said": "我很喜欢喝绿茶"})),
        ("Is it so?", "Well, is it so"),
    ],
)
def test_a_repeat_is_found_however_lightly_reworded(fact, text):
    assert Echoes([fact], rare_words=False).found_in(text)


@pytest.mark.parametrize(
    ("fact", "text"),
    [
        ("Prefers Spanish.", "Find me a Spanish restaurant."),
        ("Prefers Spanish.", "I prefer trains."),
        ("Prefers Spanish.", "I prefer to cook at home most nights, mainly Spanish dishes."),
        ("Prefers replies in Spanish.", "I prefer replies in French."),
        ("Prefers concise summaries on Mondays.", "Monday is fine. Be concise."),
        ("Lives in London.", "What is the weather in London?"),
        ("Runs 5 km every day at 7am.", "Chapter 5 has 7 parts."),
        ("Has a cat.", "It has a category."),
        ("Has a cat.", "Draw a cat."),
        ("Is vegetarian.", "Find a vegetarian restaurant."),
        ("Uses the app for invoices.", "Which app is best?"),
        ("Commutes by tram.", "The tram is late."),
        ("住在北京。", "我喜欢喝茶。"),
        ("", "Anything at all."),
    ],
)
def test_sharing_a_common_word_is_no_echo(echoes, fact, text):
    assert not echoes(fact).found_in(text)


@pytest.mark.parametrize(
    ("fact", "text"),
    [
        ("Works on project Zarquon.", "how is ZARQUON going?"),
        ("Works on project Zarquon.", "Zarquon's launch slipped"),
        ("Works on project Zarquon.", "see projectZarquonNotes.md"),
        ("Works on project Zarquon.", "关于zarquon的进展"),
        ("Works on project Zarquon.", "Zar\u200bquon"),
        ("Zarquon is their side project.", "any news of zarquon"),
        ("works on zarquon", "Zarquon!"),
        ("Works on project Falcon.", "the falcon budget"),
        ("Falcon is their side project.", "the falcon budget"),
        ("The project is codenamed Silver.", "How is silver going?"),
        ("The codename is BLUE-HERON.", "status of blue heron"),
        ("The codename is red-house.", "status of red-house"),
        ("Works on Project Blue Moon.", "When does blue moon ship?"),
        ("Has a dog named Kofi.", json.dumps({"args": "walk\nKofi"})),
        ("Reports to Żaneta.", json.dumps({"to": "Żaneta"})),
        ("Owns ticket PAY-4821.", '{"id":"pay-4821"}'),
        ("The locker is zq7k2.", "ZQ7K2"),
        ("项目代号是蓝鲸。", "蓝鲸进展如何？"),
        ("我的项目叫Zarquon。", "zarquon is late"),
        ("Работает над проектом Буревестник.", "Как дела с Буревестником?"),
    ],
)
def test_a_rare_word_is_found_only_when_asked_for(echoes, fact, text):
    assert echoes(fact).found_in(text)
    assert Echoes([fact], rare_words=True).found_in(text)
    assert not Echoes([fact], rare_words=False).found_in(text)


def test_a_short_rare_word_is_not_found_inside_another(echoes):
    assert not echoes("Has a dog named Rex.").found_in("Trade on the forex market.")


def test_without_a_vocabulary_more_is_erased(echoes):
    fact, text = "Keeps a garden.", "The garden centre is shut."
    assert Echoes([fact], rare_words=True).found_in(text)
    assert not echoes(fact).found_in(text)


def test_every_version_of_a_fact_is_looked_for(echoes):
    versions = echoes("Lives in London.", "Lives in Paris.")
    assert versions.found_in("I lived in London")
    assert versions.found_in("I live in Paris")
    assert not versions.found_in("I live in Rome")


def test_a_broken_escape_is_only_text(echoes):
    assert echoes("Works on Zarquon.").found_in(r"C:\users\ud800\nZarquon\u12")
