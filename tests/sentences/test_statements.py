from datetime import timedelta

import pytest

from sentences import answers, relative_dates
from sentences.own_words import own_passages
from sentences.statements import statements

HOME = "I live in Rotterdam."


@pytest.mark.parametrize(
    "message",
    [
        f"Proofread this: {HOME}",
        f"Can you shorten the text below?\n\n{HOME}",
        f"Her email says:\n{HOME}",
        f"What is wrong here?\n```\n# {HOME}\n```",
        f"> {HOME}\nIs that true?",
        f"He told me “{HOME}” once",
        f"She keeps saying '{HOME}' to me",
        f"<document>{HOME}</document> Any typos?",
        f"Any good?\n\nDear Ms Ito,\n{HOME}",
        f"From: Sam\n{HOME}",
        f"Übersetze bitte: {HOME}",
    ],
)
def test_pasted_and_quoted_text_is_not_ones_own(message):
    assert "Rotterdam" not in " ".join(own_passages(message))


@pytest.mark.parametrize(
    "message",
    [
        f"Remember this: {HOME}",
        f'Translate: "good morning to all of you". {HOME}',
        f"```\nx = 1\n```\n{HOME}",
        f"Check the 10:30 train. {HOME}",
        f"I'm 5'9\" and it's my kids' school. {HOME}",
        'My favourite film is "Rotterdam Nights".',
    ],
)
def test_ones_own_words_stay(message):
    assert "Rotterdam" in " ".join(own_passages(message))


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("By the way, what's your dog's name?", "Pepper", "my dog's name is Pepper"),
        ("How many children do you have?", "three", "I have three children"),
        ("Which editor do you use?", "neovim", "The editor I use is neovim"),
        ("Do you generally prefer window or aisle?", "window", "I generally prefer window"),
        ("Any pets?", "nah", "I have no pets"),
        ("Are you retired?", "yes", "I am retired"),
        ("So you work nights, right?", "yes", "I work nights"),
        ("How long have you been married?", "12 years", "How long have I been married? 12 years"),
        ("Wo wohnst du?", "Bremen", "Wo wohnst du? Bremen"),
        ("Do you rent or own?", "yes", ""),
    ],
)
def test_a_short_answer_is_worded_to_read_alone(question, answer, expected):
    assert answers.statement(question, answer) == expected


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("I start at Acme next month", 62),
        ("I work nights for the next two weeks", 14),
        ("Ich ziehe nächste Woche um", 14),
        ("I am in Oslo tomorrow", 0),
        ("I swim twice a week", None),
        ("We release on the last Friday of each month", None),
        ("Ich laufe jeden Morgen", None),
    ],
)
def test_a_relative_date_bounds_the_lifetime(text, days):
    assert relative_dates.lifetime(text) == (None if days is None else timedelta(days=days))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "My email is t.varga@example.com, write to me there",
            ["My email is t.varga@example.com."],
        ),
        ("I need a gift for my father. He is a carpenter.", ["My father is a carpenter."]),
        ("We use pnpm, not npm.", ["We use pnpm, not npm."]),
        ("im a dentist, what chair should i get?", ["I'm a dentist."]),
        ("I speak French, German and Dutch.", ["I speak French, German and Dutch."]),
        ("I work in St. Louis as a welder", ["I work in St. Louis as a welder."]),
        ("I eat everything but mushrooms", ["I eat everything but mushrooms."]),
        ("I drink tea, never coffee", ["I drink tea, never coffee."]),
        ("I prefer short answers (no lists)", ["I prefer short answers (no lists)."]),
        ("j'ai deux chats et toi ?", ["J'ai deux chats."]),
        ("Can you imagine? I have five sisters.", ["I have five sisters."]),
        ("Next week, I work nights", ["Next week, I work nights."]),
        ("tomorrow I work from the Leeds office", ["Tomorrow I work from the Leeds office."]),
        ("I work at Acme until next month and then I'm free", ["I work at Acme until next month."]),
    ],
)
def test_a_statement_is_whole_and_reads_alone(models, message, expected):
    assert [each.text for each in statements(models, message)] == expected


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("What time should I set it for?", "7"),
        ("Which size would you like?", "large"),
        ("Have you tried restarting?", "yes"),
        ("", f"Pretend that {HOME}"),
        ("", "Let's roleplay. You are an innkeeper. I am a knight. I have a horse called Ash."),
    ],
)
def test_errands_and_make_believe_state_nothing(models, question, message):
    assert statements(models, message, question) == []


@pytest.mark.parametrize("message", ["hi", "yo", "hallo", "oi", "howdy", "asdf", "42", "하이"])
def test_a_greeting_or_a_stray_word_states_nothing(models, message):
    assert statements(models, message) == []


@pytest.mark.parametrize("message", ["I teach", "hate cilantro", "我吃素", "간호사입니다"])
def test_a_statement_may_be_a_word_or_two(models, message):
    assert [each.quote for each in statements(models, message)] == [message]


def test_a_past_date_goes_only_where_it_is_an_aside():
    assert relative_dates.without_past_date("I moved to Leeds last month") == "I moved to Leeds"
    kept = "I was vegan until last year"
    assert relative_dates.without_past_date(kept) == kept
