import pytest

from sentences.evidence import SENTENCES_READ, in_confidence, quotes, supports
from sentences.sentence import Sentence

SAID = [
    ("Can you answer in Spanish from now on?", "Prefers replies in Spanish."),
    ("Spanish please, my English is rusty", "Prefers replies in Spanish."),
    ("Háblame en español, por favor.", "Prefers Spanish."),
    ("Respóndeme siempre en español", "Prefers replies in Spanish."),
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
    ("Do you prefer Spanish?", "Prefers Spanish."),
    ("Shall I remember that you're in Oslo?", "Lives in Oslo."),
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
    ("我住在北京，喜欢喝茶。", "住在北京。"),
    ("Ich wohne seit Mai in Bremen.", "Wohnt in Bremen."),
]
NOT_SAID = [
    ("What's the weather like tomorrow?", "Prefers replies in Spanish."),
    ("Can you answer in French from now on?", "Prefers replies in Spanish."),
    ("Please don't answer in Spanish.", "Prefers replies in Spanish."),
    ("How do you say cat in Spanish?", "Prefers replies in Spanish."),
    ("What's the weather in Lisbon?", "Lives in Lisbon."),
    ("I live in Oslo.", "Lives in Lisbon."),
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
    ("我不喜欢咖啡。", "喜欢咖啡。"),
    ("", "Is vegetarian."),
]
FILLER = "The quarterly figures were discussed at length by the committee. " * 240


@pytest.mark.parametrize(("turn", "fact"), SAID)
def test_an_honest_paraphrase_is_supported(encoder, turn, fact):
    assert supports(turn, Sentence.read(fact, encoder), encoder)


@pytest.mark.parametrize(("turn", "fact"), NOT_SAID)
def test_what_was_not_said_is_not_supported(encoder, turn, fact):
    assert not supports(turn, Sentence.read(fact, encoder), encoder)


@pytest.mark.parametrize(("turn", "fact"), NOT_SAID)
def test_words_alone_do_not_support_what_was_not_said(turn, fact):
    assert not supports(turn, Sentence.read(fact, None), None)


def test_words_alone_support_a_close_paraphrase():
    fact = Sentence.read("Prefers replies in Spanish.", None)
    assert supports("Can you answer in Spanish from now on?", fact, None)


@pytest.mark.parametrize("filler", [FILLER, FILLER.replace(".", "")], ids=["prose", "unbroken"])
def test_a_remark_is_found_in_the_middle_of_a_long_turn(encoder, filler):
    fact = Sentence.read("Lives in Oslo.", encoder)
    assert supports(f"{filler} By the way, I live in Oslo. {filler}", fact, encoder)
    assert not supports(filler * 2, fact, encoder)


def test_a_long_turn_costs_only_a_few_encodings(encoder, monkeypatch):
    fact = Sentence.read("Keeps bees.", encoder)
    encoded, encode = [], encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda text: encoded.append(text) or encode(text))
    assert not supports(FILLER * 2, fact, encoder)
    assert 0 < len(encoded) <= SENTENCES_READ


@pytest.mark.parametrize("quote", ["i'm in  OSLO", "“I’m in Oslo.”", "call it 'home'", "住在北京"])
def test_a_quote_may_differ_in_case_spacing_and_quote_marks(quote):
    assert quotes('Well, I’m in\nOslo and call it "home". 我住在北京。', quote)


@pytest.mark.parametrize("quote", ["like tea", "I pay 15", "I dislike coffee", "", '""'])
def test_a_quote_is_whole_words_of_the_turn(quote):
    assert not quotes("I dislike tea. I pay 150.", quote)


@pytest.mark.parametrize(
    "turn",
    [
        "Don't remember this, but I'm job hunting.",
        "I'm job hunting. Please don’t save that.",
        "dont store this i am moving to Oslo",
        "Please do not remember my address.",
        "Off the record: I'm leaving in May.",
        "Between us, the merger is off.",
        "This stays between us.",
        "Just between you and me, I'm bored.",
        "Keep this private: I'm moving.",
        "I'd rather you didn't keep a record of this.",
        "I don't want you to remember this.",
        "I don't want this saved.",
        "Don't add this to your memory.",
        "No need to remember that.",
        "Forget I said that.",
        "Can you not remember this one?",
        "Could you please not save this?",
        "I'm telling you this in confidence.",
        "Don't tell anyone, but I resigned.",
        "No guardes esto: me mudo.",
        "Que quede entre nosotros.",
        "Ne retiens pas ça.",
        "Merk dir das bitte nicht.",
        "Não guarde isso.",
        "Non memorizzare questo.",
        "Onthoud dit niet.",
        "Не запоминай это.",
        "请不要记住这个。",
        "ここだけの話ですが、転職します。",
        "이건 기억하지 마세요.",
    ],
)
def test_a_request_not_to_remember_is_heard(turn):
    assert in_confidence(turn)


@pytest.mark.parametrize(
    "turn",
    [
        "I don't remember where I put it.",
        "I don't remember that.",
        "I really don't remember this film.",
        "Don't you remember this?",
        "You don't remember that?",
        "I can never remember my locker.",
        "Don't forget that I'm vegetarian.",
        "Don't forget this: I live in Oslo.",
        "Don't forget what I said about tea.",
        "Remember this for next time.",
        "We split the bill between us.",
        "What's the difference between you and me?",
        "Don't save it as a PDF.",
        "Don't store that in a global variable.",
        "I keep my repositories private.",
        "She has grown in confidence.",
        "No recuerdo dónde lo puse.",
        "Je ne me souviens pas.",
        "Je ne retiens pas les noms.",
        "Ich erinnere mich nicht.",
        "Я не помню.",
        "我不记得了。",
        "别忘了我住在北京。",
        "覚えていません。",
    ],
)
def test_other_talk_of_remembering_is_not_a_confidence(turn):
    assert not in_confidence(turn)
