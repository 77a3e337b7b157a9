import pytest

from facts.reader import reader
from sentences.compare import Relation
from sentences.sentence import Sentence

PROFILE = [
    "Lives in Lisbon.",
    "Works as a translator.",
    "Prefers short answers.",
    "Prefers metric units.",
    "Prefers window seats.",
    "Speaks French.",
    "Has a dog named Pilot.",
    "Is vegetarian.",
    "Plays tennis on Sundays.",
    "Uses Neovim.",
    "Enjoys crime novels.",
    "Has two children.",
    "Starts work at 8am.",
    "Is learning to sail.",
    "Dislikes video calls.",
]


def relations(new, known):
    return reader().relations(reader().read(new), [reader().read(text) for text in known])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Prefers replies in Spanish.", "prefers replies in spanish"),
        ("Prefers replies in Spanish.", "The user prefers answers in Spanish."),
        ("Prefers replies in Spanish.", "Wants Spanish responses."),
        ("Prefers short answers.", "Likes concise replies."),
        ("Works from Lisbon.", "I work from Lisbon."),
        ("Has two children.", "Has 2 kids."),
        ("Does not eat meat.", "Doesn't eat meat."),
        ("Favourite colour is green.", "Green is their favorite color."),
        ("Works from home on Fridays.", "On Fridays, works from home."),
        ("住在北京。", "住在北京"),
        ("User prefers dark mode", "Prefers the dark mode theme"),
        ("Likes replies in Spanish", "Prefers Spanish replies"),
        ("Prefers short answers.", "Prefers answers to be short."),
        ("Enjoys swimming.", "Likes to swim."),
        ("Likes jazz.", "Is a fan of jazz."),
        ("Dislikes olives.", "Doesn't like olives."),
        ("Has a dog named Biscuit.", "Their dog's name is Biscuit."),
        ("Works at Acme.", "Is employed by Acme."),
        ("Goes by Sam.", "Prefers to be called Sam."),
        ("Plays tennis on Sundays.", "Plays tennis every Sunday."),
        ("Pull requests need two approvals.", "PRs require 2 approvals."),
    ],
)
def test_the_same_said_again_restates(old, new):
    assert relations(new, [old]) == [Relation.RESTATES]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Has a dog.", "Has a dog named Pilot."),
        ("Sister lives in Perth.", "Lives in Perth."),
        ("Lives in Perth.", "Lived in Perth."),
        ("Lives in Perth.", "Will live in Perth."),
        ("Can work on Sundays.", "Must work on Sundays."),
        ("Anna manages Ben.", "Ben manages Anna."),
        ("Anna is Ben's manager.", "Ben is Anna's manager."),
        ("Flies from Oslo.", "Flies to Oslo."),
        ("Reports to Robert.", "Reports to Roberts."),
        ("reports to james", "reports to jame"),
        ("Name is Rene.", "Name is René."),
        ("Writes C.", "Writes C++."),
        ("Writes C#.", "Writes C++."),
        ("Is on plan A.", "Is on plan I."),
        ("Works in IT.", "Works."),
        ("Goes by he.", "Goes by she."),
        ("Keeps it at -5 degrees.", "Keeps it at 5 degrees."),
        ("The limit is 1.5 GB.", "The limit is 15 GB."),
        ("Uses version 3.10.", "Uses version 3.1."),
        ("The budget is $500.", "The budget is €500."),
        ("Orders are > 50.", "Orders are < 50."),
        ("Blood group is A-.", "Blood group is A."),
        ("Has a daughter.", "Has daughters."),
        ("Wants a dog.", "Likes dogs."),
        ("Is in on Mondays.", "Is off on Mondays."),
        ("Signs off with 🙂", "Signs off with 🎉"),
        ("The branch is feature-x.", "The branch is feature_x."),
        ("She manages him.", "He manages her."),
        ("I report to them.", "They report to me."),
        ("Prefiere té y café.", "Prefiere té o café."),
        ("他喜欢她。", "她喜欢他。"),
        ("Prefers tea over coffee.", "Prefers coffee to tea."),
        ("Prefers dark mode.", "Prefers the light theme."),
        ("Prefers dark mode.", "Prefers dark mode at night."),
        ("Likes jazz.", "Is not a fan of jazz."),
        ("Likes olives.", "Does not like olives."),
        ("Likes fish.", "Likes to fish."),
        ("Likes sailing.", "Would like to sail."),
        ("Has a dog named Biscuit.", "Their cat's name is Biscuit."),
        ("Manager is Imogen.", "Is Imogen's manager."),
        ("I work from home.", "I work out at home."),
        ("Works at Slack.", "Works on Slack."),
        ("Works at Acme.", "Was employed by Acme."),
        ("Speaks French.", "Cannot speak French."),
        ("Speaks French.", "Speaks fluent French."),
        ("Swims every Sunday.", "Swims every Monday."),
        ("Swims weekly.", "Swims every other week."),
        ("Prefers flights to Paris.", "Prefers flights over Paris."),
    ],
)
def test_a_fact_that_differs_is_never_dropped(old, new):
    assert relations(new, [old]) != [Relation.RESTATES]
    assert relations(old, [new]) != [Relation.RESTATES]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Works from Lisbon", "Works from Oslo"),
        ("The review is on Monday.", "The review is on Thursday."),
        ("Has two bicycles.", "Has three bicycles."),
        ("The invoice run starts at 9am.", "The invoice run starts at 9pm."),
        ("Likes mushrooms.", "Does not like mushrooms."),
        ("Prefers trains over planes.", "Prefers planes over trains."),
        ("The on-call lead is Priya.", "The on-call lead is Jonas."),
        ("Prefers replies in Dutch.", "Prefers replies in Greek."),
        ("Vive en Madrid.", "Vive en Valencia."),
        ("我住在广州。", "我住在成都。"),
        ("会議は月曜日です。", "会議は金曜日です。"),
    ],
)
def test_a_changed_value_contradicts_even_among_other_facts(old, new):
    assert relations(new, [old]) == [Relation.CONTRADICTS]
    assert relations(new, [old, *PROFILE])[0] == Relation.CONTRADICTS


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Speaks French", "Speaks German"),
        ("Likes tea.", "Likes coffee."),
        ("I like Batman.", "I like Superman."),
        ("Plays chess.", "Plays the flute."),
        ("Lives in Turin.", "Brother lives in Ghent."),
        ("Uses Python for scripts.", "Uses Rust for firmware."),
        ("Habla inglés.", "Habla italiano."),
        ("The course follows its own textbook.", "Lessons in the course last fifty minutes."),
        ("The company writes in British English.", "The company prefers rail for trips."),
        ("The museum lends audio guides.", "The museum closes on Mondays."),
        ("Trabaja en un banco.", "Tiene un perro."),
        ("我喜欢游泳。", "我有两个孩子。"),
    ],
)
def test_facts_that_can_both_be_true_coexist(old, new):
    assert relations(new, [old]) == [Relation.UNRELATED]


@pytest.mark.parametrize("subject", ["", "The user ", "Marguerite ", "James "])
def test_a_shared_subject_or_frame_raises_no_conflict(subject):
    facts = [subject + text[0].lower() + text[1:] if subject else text for text in PROFILE]
    for at, fact in enumerate(facts):
        assert relations(fact, facts[:at]) == [Relation.UNRELATED] * at, fact


def test_facts_that_only_share_a_thing_raise_no_conflict_until_one_changes():
    facts = [
        "The library opens at nine.",
        "The library lends laptops.",
        "The library has a reading garden.",
        "The library charges no fines.",
        "The library catalogues with Koha.",
        "The library hosts a chess club.",
    ]
    for at, fact in enumerate(facts):
        assert relations(fact, facts[:at]) == [Relation.UNRELATED] * at, fact
    found = relations("The library opens its doors at ten.", facts)
    assert found == [Relation.CONTRADICTS] + [Relation.UNRELATED] * 5


def test_only_the_changed_fact_is_in_conflict():
    found = relations("Has moved to Oslo.", PROFILE)
    assert found == [Relation.CONTRADICTS] + [Relation.UNRELATED] * (len(PROFILE) - 1)


def test_a_fact_stored_without_a_vector_is_found_by_its_words():
    known = [Sentence.read("Works from Lisbon.", None)]
    assert reader().relations(reader().read("Works from Oslo."), known) == [Relation.CONTRADICTS]


@pytest.mark.parametrize("text", ["...", "🙂", "is", "In", "9" * 300, "ſix Fıve TWENTY-ONE K"])
def test_odd_text_restates_only_itself(text):
    found = relations(text, ["?", "Lives in Lisbon.", text])
    assert [relation is Relation.RESTATES for relation in found] == [False, False, True]
