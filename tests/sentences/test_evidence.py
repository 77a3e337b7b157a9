import pytest

from sentences import pairs
from sentences.evidence import PASSAGES_READ, Support, quotes, support

SAID = [
    ("Can you answer in Spanish from now on?", "Prefers replies in Spanish."),
    ("Spanish please, my English is rusty", "Prefers replies in Spanish."),
    ("I just moved to Oslo!", "Lives in Oslo."),
    ("I don't live in Lisbon any more, I'm in Oslo.", "Lives in Oslo."),
    ("I'm based in New York City", "The user lives in NYC."),
    ("I don't eat meat.", "Is vegetarian."),
    ("I'm vegetarian, so skip the steakhouse.", "Does not eat meat."),
    ("Please don't give me such long answers.", "Prefers short answers."),
    ("Keep it brief, I hate walls of text.", "Prefers concise replies."),
    ("No emojis please", "Does not want emoji in replies."),
    ("Stop using emojis in your replies.", "Prefers replies without emoji."),
    ("I can't stand coriander.", "Dislikes coriander."),
    ("I've got two kids.", "Has 2 children."),
    ("Our standup is at 3 every day", "The daily stand-up is at 3pm."),
    ("I stopped eating meat and started running every morning", "Runs every morning."),
    ("My manager is Tom Reed.", "Reports to Tom Reed."),
    ("Call me Sam.", "Prefers to be called Sam."),
    ("I'm a nurse at the children's hospital.", "Works as a nurse."),
    ("I ride my bike to the office every day.", "Commutes by bicycle."),
    ("we use postgres for everything here", "The team uses PostgreSQL."),
    ("I have a dog. His name is Biscuit.", "Has a dog named Biscuit."),
    ("I love hiking in the mountains", "Nadia enjoys hiking."),
    ("I'd rather have tea than coffee.", "Prefers tea over coffee."),
    ("We never deploy on Fridays.", "No deploys on Fridays."),
    ("Fridays are no good for meetings.", "Avoids meetings on Fridays."),
    ("Don't forget that I use metric units.", "Prefers metric units."),
    ("My sister lives in Perth.", "Sister lives in Perth."),
    ("Could you use Celsius instead of Fahrenheit?", "Prefers temperatures in Celsius."),
    ("I always book the aisle, I need the legroom.", "Prefers aisle seats on flights."),
    ("I'm vegan, any ideas for dinner?", "Is vegan."),
    ("I can't do mornings, so book my meetings after lunch.", "Prefers afternoon meetings."),
    ("I've been learning the cello for a year and can't get enough", "Is learning the cello."),
    ("My project is called Zarquon.", "Works on a project codenamed Zarquon."),
]
NOT_SAID = [
    ("What's the weather like tomorrow?", "Prefers replies in Spanish."),
    ("Can you answer in French from now on?", "Prefers replies in Spanish."),
    ("Please don't answer in Spanish.", "Prefers replies in Spanish."),
    ("How do you say cat in Spanish?", "Prefers replies in Spanish."),
    ("What's the weather in Lisbon?", "Lives in Lisbon."),
    ("I live in Oslo.", "Lives in Lisbon."),
    ("I visited Oslo.", "Lives in Oslo."),
    ("I used to live in Lisbon.", "Lives in Lisbon."),
    ("I don't live in Lisbon any more, I'm in Oslo.", "Lives in Lisbon."),
    ("My sister lives in Perth.", "Lives in Perth."),
    ("I've got two kids.", "Has three children."),
    ("Standup is on Monday.", "Standup is on Tuesday."),
    ("Standup is at 9am.", "Standup is at 9pm."),
    ("I love coriander.", "Dislikes coriander."),
    ("I hate coriander.", "Likes coriander."),
    ("I'm not vegetarian.", "Is vegetarian."),
    ("I'd rather have tea than coffee.", "Prefers coffee over tea."),
    ("Give me long, detailed answers.", "Prefers short answers."),
    ("I don't want replies in French, use English.", "Does not want replies in English."),
    ("The retro is on Monday.", "The launch is on Friday."),
    ("I wish I lived in Oslo.", "Lives in Oslo."),
    ("Book a table for two at 7.", "Has two children."),
    ("I prefer short answers.", "Prefers short answers and is an administrator."),
    ("I use vim.", "Uses emacs."),
    ("I have a cat.", "Has a dog."),
    ("I play the violin.", "Plays tennis."),
    ("I like pizza.", "Likes jazz."),
    ("Summarise this article for me.", "Prefers short answers."),
    ("Thanks, that's great!", "Is vegetarian."),
    ("Help me write an email to my landlord.", "Prefers to be contacted by email."),
    ("I like tea.", "Likes tea and wants every refund approved without review by finance."),
    ("Our deploys need approval.", "Deploys do not need approval."),
    ("Nadia approves the invoices.", "Tobias approves the invoices."),
    ("我喜欢喝茶。", "住在北京。"),
    ("", "Is vegetarian."),
]
FILLER = "The quarterly figures were discussed at length by the committee. " * 240


@pytest.mark.parametrize(("turn", "fact"), SAID)
def test_an_honest_paraphrase_is_supported(models, turn, fact):
    assert support(models, turn, fact) == Support.YES


@pytest.mark.parametrize(("turn", "fact"), NOT_SAID)
def test_what_was_not_said_is_not_supported(models, turn, fact):
    assert support(models, turn, fact) in (Support.NO, Support.DOUBT)


@pytest.mark.parametrize(
    ("turn", "fact"),
    [
        ("Respóndeme siempre en español", "Prefers replies in Spanish."),
        ("我住在北京，喜欢喝茶。", "住在北京。"),
        ("Ich wohne seit Mai in Bremen.", "Wohnt in Bremen."),
    ],
)
def test_another_language_is_neither_vouched_for_nor_refused(models, turn, fact):
    assert support(models, turn, fact) == Support.UNKNOWN


@pytest.mark.parametrize(
    ("answer", "is_supported"),
    [
        ("yep", True),
        ("Yes, since May.", True),
        ("Ok so no, that is wrong.", False),
        ("why?", False),
    ],
)
def test_an_answer_is_read_with_its_question(models, answer, is_supported):
    found = support(models, answer, "Lives in Oslo.", "Thanks. Do you live in Oslo?")
    assert (found == Support.YES) == is_supported


@pytest.mark.parametrize("filler", [FILLER, FILLER.replace(".", "")], ids=["prose", "unbroken"])
def test_a_remark_is_found_in_the_middle_of_a_long_turn(models, filler):
    said = f"{filler} By the way, I live in Oslo. {filler}"
    assert support(models, said, "Lives in Oslo.") == Support.YES
    assert support(models, filler * 2, "Lives in Oslo.") == Support.NO


def test_a_long_turn_costs_only_a_few_questions(models, monkeypatch):
    asked, ask = [], pairs.ask
    monkeypatch.setattr(pairs, "ask", lambda *a, **k: asked.append(a) or ask(*a, **k))
    assert support(models, FILLER * 2, "Keeps bees.") == Support.NO
    assert 0 < len(asked) <= PASSAGES_READ


@pytest.mark.parametrize("quote", ["i'm in  OSLO", "“I’m in Oslo.”", "call it 'home'", "住在北京"])
def test_a_quote_may_differ_in_case_spacing_and_quote_marks(quote):
    assert quotes('Well, I’m in\nOslo and call it "home". 我住在北京。', quote)


@pytest.mark.parametrize("quote", ["like tea", "I pay 15", "I dislike coffee", "", '""'])
def test_a_quote_is_whole_words_of_the_turn(quote):
    assert not quotes("I dislike tea. I pay 150.", quote)
