import pytest

from sentences.confidence import Confides, confides, in_confidence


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
        "Bitte speichere das nicht: ich ziehe um.",
        "Das musst du dir nicht merken, aber ich kündige.",
        "No recuerdes esto, pero busco trabajo.",
        "Ne mémorise pas ça, mais je déménage.",
        "Ne te souviens pas de ça.",
        "N'enregistre pas ceci.",
        "Non ricordarti di questo, ma mi trasferisco.",
        "Não se lembre disso, mas vou me mudar.",
        "Não precisa guardar, mas pedi demissão.",
        "Jangan ingat ini, tapi saya mau pindah.",
        "Tolong jangan disimpan ya.",
        "これは覚えないでほしいんだけど、転職します。",
        "别把这件事记下来。",
        "비밀인데, 저 이직해요.",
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
        "Je n'enregistre pas mes fichiers.",
        "Ich kann mir das nicht merken.",
        "Ich speichere das nicht gern.",
        "Não lembro disso.",
        "Non ricordo questo film.",
        "Saya tidak ingat.",
        "Jangan lupa saya tinggal di Bandung.",
        "Jangan simpan sebagai PDF.",
        "기억이 안 나요.",
        "我不记得了。",
        "别忘了我住在北京。",
        "覚えていません。",
    ],
)
def test_other_talk_of_remembering_is_not_a_confidence(turn):
    assert not in_confidence(turn)


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ("I live in Oslo.", Confides.NOTHING),
        ("Off the record: I'm leaving in May.", Confides.ITSELF),
        ("Actually, don't remember that.", Confides.THE_TURN_BEFORE),
        ("Merk dir das bitte nicht.", Confides.THE_TURN_BEFORE),
    ],
)
def test_a_request_that_comes_alone_is_about_the_turn_before(turn, expected):
    assert confides(turn) == expected
