"""The small words around a secret, and the words that are never one. Accents are left off."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


COPULAS = _words(
    """: = := is was are now still just literally it's s es est ist e era lautet sind jest adalah
    c'est sont son sono sao ialah yaitu itu nya heißt war etait 是 为 為 は が 는 은 это هي هو"""
)
LINKS = COPULAS | _words("to as being - -> ar er on je la auf jadi menjadi 成 成了 了 를 을 を")
BEFORE_QUANTITY = _words(
    """since in of from until by port every after least over under than within about room iso rfc
    ticket issue error floor unit flat apartment suite ending locker seit bis ab desde hasta
    depuis dal nel ate em en im sejak tahun"""
)
ORDINARY = _words(
    """a about after again all also always an and any anything are as at available bad before being
    blank bool both bound but by bytes case-sensitive chosen common complex correct daily default
    different due each easy either empty enough every false fine for forgotten from given good hard
    held her here hers hidden his how if important in incorrect insecure inside int invalid is it
    its just kept known last less long longer lost made mandatory monthly more must my necessary
    never new next nil no none not nothing now null number of off ok old on one only optional or our
    out over per plaintext present private public put quarterly random read ready reset right safe
    same secret secure self sent set short shown simple so some something still stolen str string
    strong temporary text that the their them there these they this to too true type under unique
    unknown unset up used valid value very via weak weekly what whatever when where which who with
    within without written wrong yearly yes you your
    al de del el en la las los muy se un una obligatoria segura incorrecta correcta
    dans du le les pas tres trop obligatoire
    am das dem der die ein im nicht sehr sicher zu abgelaufen falsch erforderlich
    da do em muito na nao di il non niet te gewijzigd verplicht
    confidential personal sensitive fresh stale live active internal external hers mine ours
    geheim lang kurz stark schwach neu alt leer weg pflicht privat unbekannt bekannt immer nur
    larga corta fuerte debil secreta secreto nueva nuevo misma facil dificil unica necesaria
    distinta diferente opcional confidencial siempre solo demasiado importante para por con
    court fort faible nouveau meme facile difficile requis confidentiel personnel toujours complexe
    lunga corta forte debole segreta sicura nuova stessa obbligatoria diversa personale sempre nel
    longa curta fraca nova mesma obrigatoria pessoal troppo molto nella sul uma mais com
    rahasia panjang pendek kuat lemah baru lama sama wajib harus tidak sudah selalu aman salah
    yang dan untuk dengan ada setiap sering jangan lupa sendiri kosong unik susah mudah"""
)
# Participles and adjectives ("rotated", "cifrada") describe a password. The verb before them tells
# the language, so that one language's endings do not excuse another's passwords.
_ROMANCE = r"\w{2,}(?:[ai]d[ao]s?|[aiu]t[ao]|[ai]ble|[ai]bile|vel|mente|ori[ao]|iv[ao]|al|[aei]r)"
_DESCRIBING = {
    verb: re.compile(pattern)
    for verbs, pattern in {
        "is": r"[a-z-]{2,}(?:ed|ing|ly|able|ible|less|ive|ory|-(?:only|wide|specific|side|use))",
        "ist sind war": r"(?=[a-z])(?:\w*ge\w+(?:t|en)|(?:ver|be|er|hinter)\w+(?:t|en)"
        r"|\w+(?:ig|lich|bar|iert|isch|los))",
        "es son e era sono sao": _ROMANCE,
        "est sont etait": r"[a-z]{3,}(?:ee?s?|ble|ment|aire|oire|if|u)",
        "adalah itu nya": r"(?:di|ter|ber|me)[a-z]{4,}",
    }.items()
    for verb in verbs.split()
}


def describes(word: str, verb: str) -> bool:
    """Whether the word after this verb says something about a secret, and is not the secret."""
    pattern = _DESCRIBING.get(verb, _DESCRIBING["is"])
    return word.lower() in ORDINARY or bool(pattern.fullmatch(word))
