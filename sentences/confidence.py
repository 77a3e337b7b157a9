"""Ways of asking that something not be kept. Patterns match folded text, so have no accents."""

import re

from sentences.normalise import fold

_IT = r"(?:this|that|it|these|those|what i(?:'m| am| just|'ve)? \w+|any of (?:this|that|it))"
_US = r"(?:us|ourselves|the two of us|you and (?:me|i)|me and you)"
_DO_NOT = (
    r"(?:do not|don'?t|never|not to|(?:can|could|would|will) you (?:please )?not"
    r"|(?:rather|prefer) (?:that )?you (?:did not|didn'?t|not))"
)
_STORE = (
    r"(?:remember|memori[sz]e|save|store|record|retain|log|note|keep|write down|hold on ?to"
    r"|(?:make|keep|take) an? (?:note|record) of)"
)
# An order has no subject: "don't save this", but not "I don't save this".
_NO_SUBJECT = (
    "".join(
        rf"(?<!\b{word} )"
        for word in (
            "i",
            "we",
            "they",
            "he",
            "she",
            "really",
            "honestly",
            "still",
            "can",
            "why",
            "you",
        )
    )
    + r"(?<!\bi just )"
)
# "Don't save it as a PDF" and "don't log that error" are about the task in hand.
_AND_NO_MORE = (
    r"(?= ?(?:[^\w\s']|$)| (?:please|pls|but|though|ok|okay|anywhere|about me|for later|i|i'm|my"
    r"|one|part|bit|detail|info\w*|fact|conversation|chat|message|said|told|tell\w*|say\w*|about"
    r"|to (?:your )?memory|in (?:your )?memory|because|since|and|after\w*|down|on file)\b)"
)

_ENGLISH = [
    rf"{_NO_SUBJECT}{_DO_NOT} (?:ever )?(?:remember|memori[sz]e) "
    rf"(?:{_IT}|my|anything|the following)",
    rf"{_NO_SUBJECT}{_DO_NOT} (?:ever )?{_STORE} {_IT}{_AND_NO_MORE}",
    rf"{_NO_SUBJECT}{_DO_NOT} (?:write|note|jot) {_IT} down",
    rf"{_DO_NOT} (?:put|add|commit|save|store|keep) [\w' ]{{1,40}} (?:in|to|into) "
    r"(?:your |my |long-term )?(?:memory|memories|profile)",
    rf"(?:do not|don'?t) want (?:you to {_STORE} {_IT}|{_IT} (?:to be )?"
    r"(?:remembered|saved|stored|recorded|kept|on record))",
    rf"(?:no need|don'?t need|don'?t have|needn'?t|you (?:should|must)(?: not|n'?t))(?: to)? "
    rf"{_STORE} {_IT}{_AND_NO_MORE}",
    rf"{_IT} (?:should|must|is)(?: not|n'?t) (?:to )?be (?:remembered|saved|stored|recorded)"
    rf"{_AND_NO_MORE}",
    rf"{_NO_SUBJECT}{_DO_NOT} (?:tell (?:anyone|anybody|a soul)|share {_IT} with any(?:one|body))",
    r"off[ -]the[ -]record|not for (?:the record|your memory)|confidentially(?= ?[,:])",
    r"(?:(?:^|(?<=[.,;:!?] ))|(?:this|that|you|it|is|said|told|strictly) )in confidence"
    r"|in (?:the )?strict(?:est)? confidence",
    rf"(?:just|only|strictly|this is|that's|stays?|remains?|keep \w+) between {_US}",
    rf"(?:^|(?<=[.,;:!?] )|but |and )between {_US}(?= ?[,:-]| i| my| we)",
    r"keep (?:this|that|it) (?:strictly )?(?:private|confidential|(?:a )?secret|to yourself"
    r"|out of (?:your )?memory)",
    r"this is (?:strictly )?(?:private|confidential|a secret)(?= ?(?:[^\w\s]|$)| but| so)",
    rf"(?<!not )(?<!n't )(?<!dont )(?<!never )(?<!often )(?<!always ){_NO_SUBJECT}forget "
    r"(?:(?:that )?i (?:ever |just )?(?:said|told|mentioned)|what i (?:just )?(?:said|told)"
    rf"|this{_AND_NO_MORE})",
]
_OTHER_SPACED = [
    # Spanish and Portuguese
    r"no (?:lo |la )(?:recuerdes|guardes|anotes|memorices)",
    r"no (?:recuerdes|guardes|anotes|memorices) (?:esto|eso|nada|lo que)",
    r"(?:quede|queda|fique|fica|solo|so|aqui|ca) entre (?:nosotr[oa]s|nos)"
    r"|entre tu y yo|en confianza|extraoficialmente|no se lo digas a nadie|olvida lo que",
    r"nao (?:se )?(?:lembre|guarde|salve|memorize|registre|anote)s? (?:d?isso|d?isto)|em segredo",
    # French
    r"(?<!je )(?<!tu )ne (?:(?:le |la )?(?:retiens|retenez|memorisez?)|t(?:'en|e) souviens)"
    r" pas|n'enregistrez? pas (?:ca|cela|ceci)|reste entre nous|entre nous(?= ?[,:]| soit)"
    r"|garde[sz]? (?:ca|cela|ceci) pour (?:toi|vous)|a titre confidentiel",
    # German and Dutch
    r"(?:merke? dir|(?<!ich )speichere?) (?:das|dies|es) (?:bitte )?nicht"
    r"|(?:bleibt|nur|ganz|mal) unter uns|unter uns(?= ?[,:]| gesagt)|im vertrauen"
    r"|bitte nicht (?:merken|speichern)|behalte? (?:das|es) fur dich",
    r"onthoud (?:dit|dat) niet|sla (?:dit|dat) niet op|(?:blijft|even) (?:tussen|onder) ons",
    # Italian, Polish, Turkish and Russian
    r"non (?:ricordar|memorizzar|salvar)(?:lo|e (?:questo|cio))",
    r"(?:resti|rimanga|resta|detto) [tf]ra noi",
    r"nie (?:zapamietuj|zapisuj) tego|miedzy nami(?= ?[,:.])|aramizda kalsin"
    r"|bunu (?:kaydetme|hatirlama)",
    r"не (?:запоминай|сохраняй|записывай)(?:те)?|не для протокола|по секрету",
    r"(?:это|только|строго) между нами|между нами(?= ?[,:])",
]
_UNSPACED = [
    r"(?:不要|别|別|不用|请勿|請勿)(?:记住|記住|记下|記下|记录|記錄|保存|告诉别人|告訴別人)|[请請]保密",
    r"(?:覚え|記憶し|記録し|保存し)ないで|オフレコ|ここだけの話|内緒(?:に|だ|で)|秘密にして",
    r"(?:기억|저장|기록)하지 ?(?:마|말)|비밀로 해|우리끼리(?:만| 얘기)",
    r"لا (?:تحفظ|تسجل) (?:هذا|ذلك)|بيني وبينك|याद मत रख|सेव मत कर",
]

CONFIDENCE = re.compile(rf"\b(?:{'|'.join(_ENGLISH + _OTHER_SPACED)})\b|{'|'.join(_UNSPACED)}")


def in_confidence(turn: str) -> bool:
    """Whether the person asks that what they say not be remembered."""
    return bool(CONFIDENCE.search(fold(turn)))
