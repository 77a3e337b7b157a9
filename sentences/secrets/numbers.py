"""Card, bank account and identity numbers, known by their check digits or by their label."""

import re
from collections.abc import Callable, Iterator
from importlib import import_module

from stdnum import iban, luhn

from sentences.scanning import finditer
from sentences.secrets.harmless import LOYALTY, is_measured, is_named


def _scheme(name: str, shape: str) -> tuple[re.Pattern[str], Callable[[str], bool]]:
    return re.compile(shape), import_module(f"stdnum.{name}").is_valid


# Shapes distinctive enough to need no label. A run of bare digits passes some country's check
# far too often, so those count only after a label.
_NATIONAL_IDS = [
    _scheme("be.nn", r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d"),
    _scheme("br.cpf", r"\d{3}\.\d{3}\.\d{3}-\d\d"),
    _scheme("ca.sin", r"\d{3}-\d{3}-\d{3}"),
    _scheme("ch.ssn", r"756\.?\d{4}\.?\d{4}\.?\d\d"),
    _scheme("cl.rut", r"\d\d?\.\d{3}\.\d{3}-[\dkK]"),
    _scheme("cn.ric", r"\d{6}(?:19|20)\d{9}[\dXx]"),
    _scheme("cz.rc", r"\d{6}/\d{4}"),
    _scheme("dk.cpr", r"\d{6}-\d{4}"),
    _scheme("es.dni", r"\d{8}-?[A-Z]"),
    _scheme("es.nie", r"[XYZ]-?\d{7}-?[A-Z]"),
    _scheme("fi.hetu", r"\d{6}[-+A]\d{3}[\dA-Y]"),
    _scheme("fr.nir", r"[12] ?\d\d ?[01]\d ?\d[\dAB] ?\d{3} ?\d{3} ?\d\d"),
    # Not those that are all hexadecimal: one short random reference in 1,600 passes the check.
    _scheme("ie.pps", r"\d{7}(?:[G-W][ABHW]?|[A-F][HW])"),
    _scheme("in_.aadhaar", r"[2-9]\d{3} \d{4} \d{4}"),
    _scheme("in_.pan", r"[A-Z]{3}P[A-Z]\d{4}[A-Z]"),
    _scheme("it.codicefiscale", r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]"),
    _scheme("kr.rrn", r"\d{6}-[1-8]\d{6}"),
    _scheme("mx.curp", r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d"),
    _scheme("my.nric", r"\d{6}-\d\d-\d{4}"),
    _scheme("pk.cnic", r"\d{5}-\d{7}-\d"),
    _scheme("se.personnummer", r"(?:19|20)?\d{6}[-+]\d{4}"),
    _scheme("th.pin", r"\d-\d{4}-\d{5}-\d\d-\d"),
    _scheme("us.itin", r"9\d\d-\d\d-\d{4}"),
    _scheme("us.ssn", r"\d{3}-\d\d-\d{4}|\d{3} \d\d \d{4}"),
]
_BEFORE = r"(?<![A-Za-z0-9_+])(?<!\d[ ./-])(?<![A-Za-z]-)"
_AFTER = r"(?![A-Za-z0-9_]|[ ./-]\d)"
_ID_SHAPED = re.compile(
    _BEFORE + "(?:" + "|".join(shape.pattern for shape, _ in _NATIONAL_IDS) + ")" + _AFTER
)
# Britain's national insurance number and Singapore's NRIC, which the library does not check.
_UNCHECKED_ID = re.compile(
    _BEFORE + r"(?:[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]|[STFG]\d{7}[A-Z])" + _AFTER
)
_CARD = re.compile(
    r"""(?<![A-Za-z0-9_])(?<!\d[.-])(?=[2-6])(?=(
        \d{13,19} | \d{4}([ .-])\d{6}\2\d{4,5} | \d{4}([ .-])\d{4}\3\d{4}\3\d{4}(?:\3\d{3}\b)?
    )(?![A-Za-z0-9_]|[.-]\d))""",
    re.VERBOSE,
)
_ISSUER = re.compile(r"4(?:\d{12}|\d{15}|\d{18})|3[0-8]\d{12,14}|(?:2[2-7]|[56]\d)\d{14}(?:\d{3})?")
_IBAN = re.compile(r"(?<![A-Za-z0-9])(?=([A-Za-z]{2}\d\d(?:[ -]?[A-Za-z0-9]){11,30}))")
_LABELLED = re.compile(
    r"""(?:
        (?<![a-z])(?:
            ssn | social\ (?:security|insurance) | national\ (?:id|identity|insurance) | nino
            | (?:ni|nhs|medicare|medicaid|tax|tax\ file|identity|personal|id\ card|identity\ card
                |card|visa|green\ card|permit|routing|account|acct|licen[cs]e|citizen\ service
                |dl|ird|alien|uscis|voter|ration\ card|pension
              )\ (?:number|no|id|\#)
            | (?:checking|savings|bank|current)\ account | sort\ code | routing | iban | clabe
            | (?:credit|debit|bank)\ card | amex | mastercard | (?-i:SIN|TIN|PAN|NIE|NIF|NIR|RUT|RG)
            | (?:government|state|emirates|voter|resident|taxpayer)\ id | (?:my|his|her)\ id\ number
            | bsb | (?-i:UAN|EPIC(?=\ n)|NIN) | a/c | centrelink | (?:medicare|health)\ card
            | passport | driv(?:er'?s?|ing)\ licen[cs]e | itin | tfn | utr | ppsn? | nric | hkid
            | aadhaa?r | dni | cpf | curp | cedula | bsn | pesel | cnp | oib | cnic | cpr | ahv
            | personnummer | f[oø]dselsnummer | henkilotunnus | burgerservicenummer | kimlik
            | codice\ fiscale | steuer-?(?:id|nummer|identifikationsnummer) | kontonummer
            | (?:personal)?ausweis(?:nummer)? | reisepass(?:nummer)? | sozialversicherungsnummer
            | pas+[ae]port[eo]? | securite\ sociale | seguridad\ social | seguro\ social
            | tarjeta | carte\ (?:bancaire|bleue|vitale|d'identite) | cartao | my\ social(?=\ is)
            | (?:kredit)?karte(?:nnummer) | kreditkarte | bankverbindung | bankkonto | bankleitzahl
            | (?:renten|kranken)?versich\w{5,8}nummer | passnummer | bank\ details | tax\ file
            | (?:numero|no?\.?)\ (?:d[aeiou]l?\ )?(?:\w{2,3}\ )?(?:cuenta|compte|cont[oa]|cart[ae]
            |secu|fiscal)
            | (?:cuenta|compte|cont[oa])\ (?:banca\w+|corr\w+|courant) | carta\ (?:di\ credito
            |d'identita)
            | passeport | permis\ de\ conduire | patente | tessera\ sanitaria | contribuinte
            | (?-i:RIB|CNH|CBU|NSS|NIK|KTP|NPWP|BPJS|SIM(?=\ (?:saya|aku)))
            | (?:no)?rek(?:ening)? | paspor
            | (?:nomor|no\.?)\ kartu | kartu\ (?:kredit|debit)
        )(?![a-z])
        | паспорт | снилс |身份[证證] | 护照 | 護照 | 卡号 | マイナンバー | パスポート | 口座番号
        | 银行[卡账帐] | 信用卡 | [账帐]户号 | 社保号 | 驾[驶]?[证照] | 個人番号 | カード番号
        | 免許証 | 旅券
        | 口座 | 年金番号 | 保険証 | クレジットカード | 주민\ ?(?:등록)?\ ?번호 | 여권 | 계좌
        | 카드\ ?번호
        | 면허\ ?번호 | 외국인\ ?등록
    )
    (?P<gap>(?:[^\d\n.;]|(?<=\bno)\.){0,32}?)
    (?<![a-z0-9$€£])
    (?P<number>(?-i:[A-Z]{0,6}-?\d(?:[ ./-]?\d|-?[A-Z]){5,30}))(?![a-z0-9])""",
    re.VERBOSE | re.IGNORECASE,
)
_OTHER_NUMBER = re.compile(
    r"(?i)\b(?:phone|call|line|ticket|order|invoice|case|limit|balance|over|under|of|on|at|version"
    r"|expires?|until|port|form|iso|rfc|saldo|solde)\W*$"
)
_LOYALTY = re.compile(rf"(?<![a-z]){LOYALTY}(?![a-z]{{3}})", re.VERBOSE | re.IGNORECASE)
_PAYMENT = re.compile(r"(?i)credit|debit|visa|master|amex|bank|pay\b|pays|passport|ssn")
_DATE_OR_ROUND = re.compile(r"\d{4}-\d\d(?:-\d\d)?|\d\d?[./]\d\d?[./]\d{4}|\d{1,3}(?:[ .]?000)+")
_DIGITS = re.compile(r"\d\d")


def find(text: str) -> Iterator[tuple[int, int]]:
    if not _DIGITS.search(text):
        return
    yield from _ibans(text)
    yield from (span for span in _cards(text) if not _is_loyalty(text, span[0]))
    yield from (span for span in _national_ids(text) if not is_named(text, span[0]))
    for match in finditer(_LABELLED, text):
        start, end = match.span("number")
        other = _OTHER_NUMBER.search(match["gap"]) or _DATE_OR_ROUND.fullmatch(match["number"])
        # "Ticket SIN-925740" has a label in it only by chance.
        glued = match["gap"] in {"", "-"} and is_named(text, match.start())
        named = glued or is_named(match[0], start - match.start())
        if not (other or named or _is_loyalty(text, start) or is_measured(text, end)):
            yield start, end


def _is_loyalty(text: str, start: int) -> bool:
    """Shops and airlines number their cards as banks do, check digit and all."""
    clause = re.split(r"[.,;] |\d{4}", text[max(start - 45, 0) : start])[-1]
    return bool(_LOYALTY.search(clause)) and not _PAYMENT.search(clause)


def _national_ids(text: str) -> Iterator[tuple[int, int]]:
    for match in _ID_SHAPED.finditer(text):
        if any(shape.fullmatch(match[0]) and valid(match[0]) for shape, valid in _NATIONAL_IDS):
            yield match.span()
    for match in _UNCHECKED_ID.finditer(text):
        yield match.span()


def _cards(text: str) -> Iterator[tuple[int, int]]:
    for match in _CARD.finditer(text):
        # A last group of three digits may be the card's own, or its security code.
        digits = re.sub(r"\D", "", match[1])
        readings = [digits, digits[:16]] if match[3] else [digits]
        if any(_ISSUER.fullmatch(number) and luhn.is_valid(number) for number in readings):
            yield match.span(1)


def _ibans(text: str) -> Iterator[tuple[int, int]]:
    for match in _IBAN.finditer(text):
        # The pattern may run on into the next words, so try each place where a word ends.
        for word in re.finditer(r"\w+", match[1]):
            if word.end() >= 15 and iban.is_valid(match[1][: word.end()], check_country=False):
                yield match.start(), match.start() + word.end()
                break
