"""Ways of asking that something not be kept. Patterns match folded text, so have no accents."""

import re
from enum import IntEnum

from sentences.normalise import fold
from sentences.scanning import finditer
from sentences.words import terms

ENDS = 500
_ASIDES = frozenset(terms("actually wait oh oops sorry ok okay thanks way though last bit part"))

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
    rf"|that (?:i|my)|this{_AND_NO_MORE})",
]
_OTHER_SPACED = [
    # Spanish
    r"no (?:te )?(?:lo |la )(?:recuerdes|guardes|anotes|apuntes|memorices|registres)",
    r"no (?:recuerdes?|guardes?|anotes?|apuntes?|memorices?|registres?|almacenes?) "
    r"(?:esto|eso|nada|lo que|lo siguiente|est[ea] (?:dato|informacion|conversacion))",
    r"(?:esto|eso) no lo (?:recuerde|guarde|anote)s?|no te acuerdes de (?:esto|eso)",
    r"no quiero que (?:lo )?(?:recuerd|guard|anot)es|no hace falta que (?:lo )?(?:recuerd|guard)es",
    r"entre tu y yo|en confianza|extraoficialmente|no se lo (?:digas|cuentes) a nadie",
    r"olvida (?:lo que|que te|esto)|(?:es|esto es) confidencial|fuera de registro",
    # Spanish and Portuguese
    r"(?:quede|queda|fique|fica|solo|so|aqui|ca) entre (?:nosotr[oa]s|nos|a gente)",
    r"entre (?:nosotr[oa]s|nos)(?= ?[,:])",
    # Portuguese
    r"nao (?:se |te )?(?:lembr[ea]|guard[ea]|salv[ea]|memoriz[ea]|registr?[ea]|anot[ea])s?"
    r" (?:d?is[st]o|nada d?is[st]o|o que|d?ess[ae] (?:informacao|conversa))",
    r"nao (?:quero que (?:voce |tu )?|precisa (?:de )?)(?:se )?(?:lembr|guard|salv|anot)(?:es?|ar)",
    r"em segredo|(?:isso|isto) e (?:confidencial|segredo)|nao cont[ea]s? (?:a|para|pra) ninguem",
    r"esquec[ea] (?:o que|que) eu",
    # French
    r"(?<!je )(?<!tu )(?:ne (?:le |la )?|ne l'|n')"
    r"(?:retiens|retenez|memorisez?|enregistrez?|notez?|sauvegardez?) (?:surtout )?pas",
    r"(?<!je )(?<!tu )ne (?:t'en|te|vous en|vous) (?:souviens|souvenez|rappelle|rappelez) pas",
    r"ne (?:gardez?|conservez?) pas (?:ca|cela|ceci|cette info\w*|en memoire)",
    r"ne pas (?:retenir|memoriser|enregistrer) (?:ca|cela|ceci|cette info\w*)",
    r"ne veux pas que (?:tu|vous) (?:le |l')?(?:retien|reten|memoris|enregistr)\w+",
    r"(?:reste|juste|c'est) entre nous|entre nous(?= ?[,:]| soit)|de toi a moi",
    r"gardez? (?:ca|cela|ceci) pour (?:toi|vous)|a titre confidentiel|c'est confidentiel",
    r"oubliez? (?:ce que|que) (?:je|j'ai)|ne le di(?:s|tes) a personne",
    # German and Dutch
    r"(?:merke? dir|merken sie sich|(?<!ich )(?:speichere?|notiere?(?: dir)?)|speichern sie) "
    r"(?:bitte )?(?:das|dies|es|folgendes) (?:(?:bitte|aber|jetzt|lieber|besser) )*nicht",
    r"(?<!mir )(?:das|dies|bitte) (?:(?:bitte|aber) )*nicht (?:merken|speichern|notieren)",
    r"(?:musst|brauchst|sollst) (?:du )?(?:dir )?(?:das )?nicht (?:zu )?(?:merken|speichern)",
    r"nicht, dass du (?:dir )?(?:das|es) (?:merkst|speicherst)|nicht (?:merken|speichern)(?= ?:)",
    r"(?:bleibt|nur|ganz|mal) unter uns|unter uns(?= ?[,:]| gesagt)|im vertrauen",
    r"behalte? (?:das|es) (?:bitte )?fur dich|vergiss,? (?:was|dass) ich|das ist vertraulich",
    r"onthoud (?:dit|dat) niet|sla (?:dit|dat) niet op|(?:blijft|even) (?:tussen|onder) ons",
    # Italian
    r"non (?:ricordar|memorizzar|salvar|annotar|registrar|segnar)"
    r"(?:(?:te)?lo|(?:e|ti) (?:di )?(?:questo|questa|cio|quello che))",
    r"non (?:te )?lo (?:ricordare|memorizzare|salvare)",
    r"non voglio che (?:tu )?(?:lo )?(?:ricordi|salvi)",
    r"(?:resti|rimanga|rimane|resta|detto) [tf]ra (?:di )?noi|[tf]ra (?:di )?noi(?= ?[,:])",
    r"in confidenza|tienilo per te|non dirlo a nessuno|dimentica (?:quello|cio) che",
    # Indonesian
    r"(?:jangan|(?:tidak|nggak|gak|ga|tak) (?:usah|perlu)) (?:kamu )?(?:di)?"
    r"(?:ingat|inget|simpan|catat|rekam)(?:-ingat)?"
    r"(?= ?(?:[^\w\s]|$)| (?:ini|itu|hal|ya|yang|tapi|info))",
    r"(?:di )?antara kita (?:saja|aja)|ini rahasia|rahasiakan|lupakan (?:yang|apa yang)",
    r"jangan (?:bilang|kasih tahu|beri ?tahu) siapa",
    # Polish, Turkish and Russian
    r"nie (?:zapamietuj|zapisuj) tego|miedzy nami(?= ?[,:.])|aramizda kalsin"
    r"|bunu (?:kaydetme|hatirlama)",
    r"не (?:запоминай|сохраняй|записывай)(?:те)?|не для протокола|по секрету",
    r"(?:это|только|строго) между нами|между нами(?= ?[,:])",
]
_UNSPACED = [
    r"(?:不要|别|別|不用|不必|请勿|請勿)(?:把.{1,8})?"
    r"(?:记住|記住|记下|記下|记录|記錄|保存|存下|记(?=[，。,:：了]|$)|告诉别人|告訴別人)",
    r"[请請]保密|[帮幫替]我保密|私下[说說跟]|我[们們]之[间間]的秘密|忘[掉了记記]我[刚剛][才刚剛]?[说說]",
    r"(?:覚え|覚えておか|記憶し|記録し|保存し|メモし|記憶に残さ|記録に残さ)な(?:いで|くて(?:も)?いい)",
    r"オフレコ|ここだけの話|内緒(?:に|だ|で)|秘密(?:にして|だけど|ですが)",
    r"(?:今の|これ|さっきの)(?:話)?は忘れて",
    r"(?:기억|저장|기록|메모)(?:하지|해 ?두지)는? ?(?:마|말|않았으면)|(?:기억|저장) 안 ?해도",
    r"비밀로 해|비밀인데|비밀이(?:야|에요)|우리끼리(?:만| 얘기| 하는)",
    r"오프 ?더 ?레코드|(?:말은|건) 잊어",
    r"لا (?:تحفظ|تسجل) (?:هذا|ذلك)|بيني وبينك|याद मत रख|सेव मत कर",
]

CONFIDENCE = re.compile(rf"\b(?:{'|'.join(_ENGLISH + _OTHER_SPACED)})\b|{'|'.join(_UNSPACED)}")


def in_confidence(turn: str) -> bool:
    """Whether the person asks that what they say not be remembered."""
    return any(finditer(CONFIDENCE, fold(turn)))


class Confides(IntEnum):
    NOTHING = 0
    ITSELF = 1
    THE_TURN_BEFORE = 2


def confides(turn: str) -> Confides:
    """A request that comes alone, such as "Forget I said that", is about the turn before it.

    Only the ends of a long turn are read: what lies between is usually pasted.
    """
    ends = fold(turn if len(turn) <= 2 * ENDS else f"{turn[:ENDS]} {turn[-ENDS:]}")
    rest, requests = CONFIDENCE.subn(" ", ends)
    if not requests:
        return Confides.NOTHING
    return Confides.ITSELF if set(terms(rest)) - _ASIDES else Confides.THE_TURN_BEFORE
