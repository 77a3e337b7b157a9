"""The words that announce a secret, and the words that are never one. Accents are left off."""

import re

_LOCKS = r"""(?:door|gate|garage|alarm|safe|lock|padlock|lock\ ?box|key\ ?box|key\ ?safe|keypad
    |locker|building|entry|entrance|vault|voicemail|phone|ipad|tablet|intercom|buzzer|shed
    |cabinet|till|storeroom|barrier|immeuble|porte|portail|puerta|portal|porta|cancello
    |(?:haus)?tur|tresor)"""

# Each group is a kind of secret, with its own idea of what a value looks like.
LABEL = re.compile(
    rf"""
    (?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z]))) (?=[a-z2]) (?:
        (?P<password>
            (?:pg)?pass[ -]?(?:word|phrase|code)s? | p[a@][s$]{{2}}w[o0]?r?d | pwd? | pswd
            | (?:wi-?fi|wpa2?|network)\ (?:key|code|pass) | pass(?=\ ?[:=])
            | wi-?fi(?=(?:'s|\ is)\ [a-z]{{4,20}}\d\d)
            | (?:safe|secret|memorable)\ ?word
            | contrasena | clave | senha | palavra-passe | mot\ de\ passe | mdp | parola
            | sifre\w{{0,4}} | [a-z]{{0,14}}(?:passwort|kennwort|wachtwoord|losenord) | passord
            | adgangskode | salasana\w{{0,3}} | has[lł]o | heslo | jelsz\w{{1,4}} | kata\ sandi
            | mat\ khau)
        | (?P<login>
            log-?ins? | (?:logs?|signs?|logging|signing)[ -]?(?:in|on)(?:to)? | credentials?
            | creds | unlocks? | pass(?=\ is\ ) | wi-?fi | user(?:name)?(?=\ \S+\ /))
        | (?P<phrase>
            (?:seed|recovery|backup|wallet|secret|mnemonic)\ (?:phrase|words) | mnemonic
            | wallet\ seed | frase\ (?:semilla|de\ recuperacion) | phrase\ de\ recuperation)
        | (?P<answer>
            (?:security|secret|challenge|recovery|memorable)[ -](?:question|answer)s?
            | mother'?s\ maiden\ name | sicherheitsfrage | pregunta\ de\ seguridad
            | question\ secrete)
        | (?P<key>
            (?:api|access|secret|private|licen[cs]e|product|signing|encryption|master|app|auth
               |recovery|account|subscription)[ _-]?key
            | apikey | key(?=\ (?:is|for)\ |:\ ) | token | secret(?!\ code)
            | session[ _-]?(?:id|cookie) | (?:t?otp|[2m]fa|authenticator)\ seed)
        | (?P<code>
            [mt]?pin(?:[ -]?(?:code|number))? (?!\ (?!is|was|set|changed)[a-z]+\ (?:to|at)\b)
            | puk | cv[vc]2? | t?otp | [2m]fa\ codes? | combination | combo
            | (?:{_LOCKS}|access|security|verification|confirmation|unlock|disarm|backup|recovery
                |one-time|sms|login|auth|authenticator|authentication|reset|secret|card
                |two-factor|swipe|guard)\ codes?
            | cod(?:e|igo|ice)(?=\ (?:for|to|on|fur|d[aeou]l?)\ (?:\w+[ ']){{0,3}}{_LOCKS})
            | code(?=\ to\ (?:get\ in|open|enter|unlock|disarm))
            | {_LOCKS}\ (?:opens|unlocks|disarms)(?=\ with)
            | (?:padlock|lock\ ?box|key\ ?box|key\ ?safe|keypad)(?=(?:'s|:|\ is)\ \d)
            | digicode | code\ (?:secret|d'acces|de\ la\ (?:porte|carte)|de\ l'alarme)
            | codi(?:go|ce)\ d[aeio]\w{{0,3}}\ (?:la\ )?
              (?:acces+o|segur\w+|puerta|porta|alarm[ae]|verifica\w+)
            | geheimzahl | (?:tur|zugangs|sicherheits|alarm|tresor)code)
    ) (?:\d(?!\d))?+ (?![a-z_])
    | (?P<unspaced>
        密[码碼] | 口令 | パスワード | 暗証番号 | 验证码 | 驗證碼 | 비밀번호 | 비번
        | парол[ьяе] | пин-?код | κωδικός | كلمة\ (?:المرور|السر) | رمز\ عبور | סיסמ[הא]
        | पासवर्ड | รหัสผ่าน)
    """,
    re.VERBOSE | re.IGNORECASE,
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


COPULAS = _words(
    """: = := is was are now still just it's s es est ist e era lautet sind jest adalah
    是 为 為 は が это هي هو"""
)
LINKS = COPULAS | _words("to as being - -> ar er on je la")
BEFORE_QUANTITY = _words(
    """since in of from until by port every after least over under than within about room iso rfc
    ticket issue error floor unit flat apartment suite ending locker"""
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
    da do em muito na nao di il non niet te gewijzigd verplicht"""
)
