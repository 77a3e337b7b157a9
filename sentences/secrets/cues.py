"""The words that say what a value is used for, in ten languages. Accents are left off."""

import re


def _cue(spaced: str, unspaced: str = "(?!)", *, then: str = "") -> re.Pattern[str]:
    """Whole words of the languages that have spaces, or any part of the text in the others."""
    pattern = rf"(?:(?<![a-z])(?:{spaced})(?![a-z])|{unspaced}){then}"
    return re.compile(pattern, re.VERBOSE | re.IGNORECASE)


def _leading(spaced: str, unspaced: str = "(?!)") -> re.Pattern[str]:
    """A cue that stands just before the value."""
    return _cue(spaced, unspaced, then=r"""[\s:"'`「«]*$""")


def _trailing(spaced: str, unspaced: str) -> re.Pattern[str]:
    """A cue that stands just after the value."""
    pattern = rf"""[\s"'`」»]*(?:(?:{spaced})(?![a-z])|{unspaced})"""
    return re.compile(pattern, re.VERBOSE | re.IGNORECASE)


# Things that hold nothing but a code, so that "the padlock is 4821" gives it away.
_CODED = r"""(?:pad|bike\ )?lock|(?:lock|key)\ ?(?:box|safe)|keypad|safe|alarm|cabinet|voicemail
    |\w*(?:tresor|schloss)|alarmanlage|candado|caja\ fuerte|cadenas|coffre(?:-fort)?|boite\ a\ cles
    |lucchetto|cassaforte|cadeado|cofre|gembok|brankas"""
_CODED_UNSPACED = "金庫|オートロック|キーボックス|[錠鍵]|保险[箱柜]|门禁|门锁|금고|도어락|자물쇠"
_COPULA = r"is|was|are|'s|ist|lautet|es|est|c'est|e|era|adalah|itu|set\ to|said|says|now"

LOCK = _cue(
    rf"""{_CODED}|doors?|gates?|garage|locker|building|entrance|vault|intercom|buzzer|shed|till
    |barrier|pad|dock|phone|ipad|tablet|laptop|card|handy|spind
    |(?:haus|wohnungs|eingangs|buro|garagen|hof|garten|keller)?(?:tur|tor)
    |puerta|portal|porton|garaje|alarm[ae]|edificio|cerradura|taquilla|tarjeta|porte|portail
    |immeuble|interphone|entree|carte|casier|porta|portone|cancello|allarme|citofono|bancomat
    |portao|garagem|predio|fechadura|cartao|pintu|pagar|gerbang|garasi|loker""",
    rf"{_CODED_UNSPACED}|玄関|ドア|ロッカー|ガレージ|[鍵錠门門锁]|车库|현관|출입문|대문|사물함"
    "|차고",
)
# These have codes, but also sizes and model numbers.
DEVICE = _cue("phone|ipad|tablet|laptop|card|building|handy|tarjeta|carte|cartao|edificio")
WIFI = _cue("wi-?fi|wlan|hotspot")
LOCK_IS = _leading(
    rf"(?:{_CODED})(?:\ (?:access|(?:on|by|at|for|in)(?:\ \w+){{1,3}}))?\ ?(?:{_COPULA}|:"
    r"|\ |opens\ at|needs|takes|wants)+",
    rf"(?:{_CODED_UNSPACED})の?\ ?(?:番号|번호)?[は是는은:][右左]?",
)
CODE = _cue(
    r"""(?<!area\ )(?<!zip\ )(?<!post\ )(?<!postal\ )(?<!error\ )(?<!country\ )(?<!dialling\ )
    (?<!discount\ )(?<!promo\ )(?<!coupon\ )(?<!dress\ )(?<!source\ )(?<!writes\ )
    (?:code|codigo|codice|kode(?:nya)?)(?!\ (?:postal|pos\b))|\w*[ck]ombina[sctz]\w+|combinaison
    |segredo|digits|clave""",
    "(?<!エラー)コード|코드|暗証|密[码碼]",
)
CODE_OF = _cue(r"(?:code|codigo|codice)\ (?:for|to|on|of|fur|pour|para|per|d[aeiou]\w{0,3})")
UNLOCKS = _trailing(r"(?:will\ )?(?:unlocks?|disarms?)|entsperrt|desbloquei?a|sblocca", "(?!)")
ACCESS = _cue(
    r"""(?:log|sign)(?:s|ged|ed|g?ing)?[ -]?(?:\w+\ )?(?:in|on)(?:to)?|unlock\w*
    |(?:dis)?arm(?:s|ed)?|open(?:s|ed)?(?!\ an?\ )
    |get(?:s|ting)?\ (?:\w+\ )?(?:in|into|on|onto|past)
    |authenticat\w+|lets?\ \w+\ in|access(?:es|ed)?
    |(?:en|de)crypt\w*|protected|locked|secured|join(?:s|ed)?(?=.*(?:wi-?fi|network))|withdraws?|ssh
    |anmeld\w+|angemeldet|melde\w?|(?:ein)?(?:ge)?logg\w+|(?:ge)?offne\w?|entsperr\w+|entscharf\w+
    |abr(?:e|ir|o)|desbloque\w+|desa[ck]?tiv\w+|desarm\w+|inici\w+\ sesion|entr(?:a|o|ar|are)
    |ouvr\w+|deverrouill\w+|connecter?|apr(?:e|ire|o)|sblocc\w+|disattiv\w+|acess\w+|destrava\w*
    |autenti\w+|authentifi\w+|acced\w+|(?:di|mem|ter)?buka|masuk""",
    r"ログイン|サインイン|開[くけき]|解[除錠锁]|入れ[るま]|登[录錄入陆]|打开|开[门锁]|로그인"
    "|열[려리린립어면]|해제",
)
OPENS = _trailing(
    r"""(?:will\ )?(?:opens?|unlocks?|disarms?|(?:gets?|lets?)\ \w+\ in(?:to)?)|offnet|entsperrt
    |abre|desbloquea|desbloqueia|ouvre|deverrouille|apre|sblocca
    |(?:untuk|buat)\ (?:mem)?buka|membuka""",
    r"[可能就]+以?(?:打开|开|解锁)",
)
WITH = _leading(
    r"""(?:with|using|uses?|via|mit|con|col|usando|avec|com|dengan|pakai|pake|menggunakan
    |usa|utilise|nutzt|benutzt)
    (?:\ (?:the|dem|der|el|le|il|o))?(?:\ (?:code|codigo|codice|kode|number|word|default,?))?
    |(?:with|using|use)\ \w+\ (?:and|/)""",
    "用",
)
BY = _trailing(
    r"ein(?:geben|tippen)|is\ (?:what\ \w+\ uses?|used)",
    r"で(?![すし])|を(?:入力|押|使)|(?:으로|로)|[을를]?\ ?(?:입력|누르|사용)",
)
TYPE = _leading(
    r"""(?:typ(?:e|es|ing)|enter(?:s|ing)?|(?:key|punch|tap|put)(?:s|es|ing)?\ in|punch|tap|press
    |dial|gib|tippe?|marca|teclea|introduce|tape[rz]?|compose[rz]?|digit[ae]|digitare|inserisci
    |ketik|tekan|masukkan)""",
    "输入|輸入",
)
IS = _leading(_COPULA, r"[はが是为는은:]")
IS_THE = _trailing(
    r"is|as|ist|als|es|como|est|comme|e|come|adalah|sebagai|itu|c'est|,\ that's",
    r"[がは是을를이가]|就是|作为|を",
)
PURPOSE = _trailing(r"for\ (?:all\ )?(?:my|his|her|our|their)", "(?!)")
WITH_WORD = re.compile(
    r"""\ (?:with|uses?|using|mit|con|avec|com|dengan)
    \ (?:the\ word\ ["']?|"(?=\w+"))(?P<word>[a-z]{4,30})\b""",
    re.VERBOSE,
)
ENDS = re.compile(r"[.!]?$")
CARD_BACK = _cue(
    r"""(?:digits|number|numbers)\ on\ the\ (?:back|signature)|ruckseite|(?:reverso|dos|retro|verso)
    \ d\w+\ (?:la\ )?(?:tarjeta|cart\w+)|belakang\ kartu""",
    r"カード裏|卡背面|카드\ ?뒷면",
)
TEXTED = _cue(
    r"text(?:ed)?|sms|authenticator|sent\ me|one[ -]time|geschickt|recu|recibido|ricevuto|recebi",
    "届いた|短信|문자",
)
SERVICE = _cue(
    r"""apis?|service|endpoint|webhook|sdk|gateway|header|auth\w*|call(?:s|ed|ing)?|quer(?:y|ies)
    |connects?|requests|talks?\ to|integration|client|sign(?:s|ed)?|dienst|schnittstelle
    |servi[cz]i?o|llama\w*|appel\w*|chiam\w+|chama\w*|layanan|\w*panggil""",
    "サービス|認証|呼び出|接口|服务|调用|认证|서비스|인증|호출",
)
TAKES = _leading(r"takes|accepts|expects|needs|wants|requires|sends?|pass(?:es)?|verwendet")
VERSIONING = _cue(
    r"""commits?|git|branch|checksums?|hash\w*|digest|sha\d*|trac(?:e|ing)|tickets?|deploy\w*|built
    |fix\w*|broke|merged?|revert\w*|image|fail\w*|\w+[ _]id|idempotency"""
)
