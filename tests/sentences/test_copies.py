"""The rules of the search for copies, on the cases that they were chosen on."""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import pytest

from sentences import copies, telling
from sentences.copies import Haystack, Passage
from sentences.gist import gist, likeness
from sentences.passages import sentences_of
from training import reading


def cases(group):
    """Each fact of the group, with its copies and its near misses."""
    text = Path(__file__).with_name("copies.txt").read_text(encoding="utf-8")
    for block in text.split(f"\n## {group}\n")[1].split("\n## ")[0].split("F: ")[1:]:
        fact, *lines = block.strip().splitlines()
        yield fact, *([line[2:] for line in lines if line[0] == mark] for mark in "+-")


def goes(models, fact, said):
    passages = [Passage(said[:3], sentence) for sentence in sentences_of(said[3:])]
    return any(Haystack(models, passages, {}).copies(fact))


@pytest.mark.slow
@pytest.mark.parametrize("group", ["en", "other", "across"])
def test_most_copies_go_and_little_else(models, group):
    found, near, strays = [], [], []
    for (fact, its_copies, misses), (_, anothers_copies, _) in pairwise(cases(group)):
        found += [goes(models, fact, said) for said in its_copies]
        near += [goes(models, fact, said) for said in misses]
        strays += [goes(models, fact, said) for said in anothers_copies]
    assert sum(found) / len(found) >= 0.8
    assert sum(near) / len(near) <= 0.07
    assert sum(strays) / len(strays) <= 0.07


def test_a_passage_in_another_language_is_among_the_first_read(models, monkeypatch):
    monkeypatch.setattr(copies, "MISSES_IN_A_ROW", 3)
    german = "Ich esse kein Fleisch."
    foods = ("rice", "steak", "soup", "salad", "fish", "bread", "eggs", "beans", "pasta", "cake")
    texts = [*(f"How long does it take to make {food}?" for food in foods), german]
    haystack = Haystack(models, [Passage("U: ", text) for text in texts], {})
    assert [passage.text for passage, _ in haystack.copies("Is vegetarian.")] == [german]


@pytest.mark.parametrize(
    ("fact", "word"),
    [
        ("Prefers replies in Spanish.", "spanish"),
        ("Plays the bassoon on weekends.", "bassoon"),
        ("Earns 90 euros an hour.", "90"),
    ],
)
def test_a_name_or_number_tells_most_and_then_a_rare_word(models, fact, word):
    assert telling.telling_words(models, fact)[0] == word


def test_a_word_stands_for_its_synonyms_and_a_name_for_no_other(models):
    near = telling.near_words(models, "Is an attorney in Paris.")
    assert "lawyer" in near
    assert not {"london", "franc"} & near


@pytest.mark.slow
def test_most_rewordings_have_the_telling_word_and_few_other_facts_do(models):
    told = defaultdict(list)
    for pair in reading.pairs("compare", "en"):
        if pair.mark in "=x~*" and reading.is_held_back(pair.fact):
            words = gist(pair.text) | telling.near_words(models, pair.text)
            is_told = words & set(telling.telling_words(models, pair.fact)[:1])
            told[pair.mark].append(bool(is_told or likeness(gist(pair.fact), gist(pair.text))))
    shares = {mark: sum(found) / len(found) for mark, found in told.items()}
    assert shares["="] >= 0.6, shares
    assert shares["*"] <= 0.05, shares
