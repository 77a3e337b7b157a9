"""Values that look like secrets, but whose format or neighbouring words say what they are."""

import re

_CHAT_ID = re.compile(
    r"""(?<![\w-]) (?:
        19:[\w+/=-]{16,200}+@(?:thread|unq)\.[\w.]+ | (?:a|29):1[\w-]{30,}+  # Teams
        | spaces/[\w-]{8,}+(?:/(?:threads|messages)/[\w.-]+)?  # Google Chat
        | ![A-Za-z\d]{12,}+:[a-z\d-]+\.[a-z.]+  # Matrix
        | [\d-]{8,}+@(?:[cg]\.us|s\.whatsapp\.net)
        | Y2lzY29zcGFyazovL[\w+/=-]+  # Webex
        | cid[\w+/]{20,}+=  # DingTalk
    )""",
    re.VERBOSE | re.ASCII,
)
_CHAT_SIGN = re.compile(r"[:@=]|spaces/|Y2lz")
LOYALTY = r"""(?:loyalty|rewards?|frequent[ -]fl[yi]er|member(?:ship)?|\w{0,8}miles|mileage\w{0,4}
    |points|clubcard|nectar|library|gym|advantage|bonvoy|(?-i:cvs)|payback|kundenkarte|bonus
    |hono?u?rs|skywards|avios|krisflyer|flying\ blue|club
    |(?:vielflieger|mitglieds|treue|kunden)\w{0,12}|fideli[dt]\w{1,4}|fedelta|socio|puntos|milhas
    |(?:viajero|pasajero|passageiro)\ fre[cq]uente|anggota|keanggotaan
    |常旅客|会员|會員|会員|积分|里程|マイレージ|ポイント|마일리지|멤버십|회원|적립)"""
_NAMED = re.compile(
    rf"""(?: (?<![a-z]) (?:
        {LOYALTY} | (?:tele)?phone | mobile | cell | tel | fax | call | ring | whatsapp
        | ext(?:ension)? | (?:hot|help)?line | telefon\w{{0,6}} | handy(?:nummer)? | movil
        | portable | cel+ular?e? | telepon | hp
        | post(?:al|code|ale|leitzahl)? | zip | plz | cep | cap | pos
        | commit | sha-?\d* | md5 | hash | checksum | digest | fingerprint | revision | rev | etag
        | trace | span | correlation | request | ticket | issue | case | order | invoice | booking
        | (?<!file\ )(?<!tax\ )ref(?:erence)? | referen[czs]\w{{1,2}} | tracking | serial | build
        | (?:conversation|chat|thread|channel|message|meeting|job|run|user|tenant|client|project
            |device|record|object)[ _]?id | conversation(?=\ ) | (?:error|status)(?=\ )
        | ports? | porta(?=\ $) | puerto | model | flight | room | suite | unit | flat | apartment
        | zimmer | raum | sala | salle | chambre | habitacion | stanza | kamar | ruang
        | uuid | ulid | guid | release | version
    ) | 電話 | 电话 | 手机号 | 携帯番号 | 전화 | 휴대폰\ 번호 | 郵便 | 〒 | 邮编 | 邮政编码
      | 우편 | ポート | 端口 | 포트 | バージョン | 版本 | 버전 | 部屋 | 房间 | 注文 | 订单 | 주문
      | コミット | 提交 | 커밋 | エラー | 错误 )
    (?: [\s:=\#"'`(_.+-] | numbers? | nummer | numero | no | nr | id | code | card | is | was | ist
        | lautet | est? | e | saya | 番号 | 号码 | [号卡码是为はが는은] | 번호 ){{0,8}} $""",
    re.VERBOSE | re.IGNORECASE,
)
_MEASURED = re.compile(
    r"""\ ?(?: (?:digit|char\w*|bit|byte|day|hour|min(?:ut\w+)?|sec(?:ond)?|time|word
        |token|user|round|iteration|per\ (?:hour|day|week|month|year)|people|employee|attempt
        |stell\w+|zeichen|tagen?|uhr|euro|dollar|pound|chiffre|cifr[ae]|cara[ck]?t\w+|dia|jour
        |giorni|karakter|hari|hr|ms|[ap]m|k[gm]|[kmgt]i?b|[mg]?hz|px|pixeln?)s?\b
        | [年円元桁位回次件号室人日秒分년원호명회초€%] | 文字 | 자리 | 端口 | 番?ポート | 번?\ ?포트
        | (?-i:(?:[A-Z][a-z]+\ ){1,2}(?:St|Street|Ave|Avenue|Road|Rd|Lane|Drive|Way|Blvd)\b) )""",
    re.VERBOSE | re.IGNORECASE,
)


def blank_chat_ids(text: str) -> str:
    """The text, at the same length, without the conversation ids of chat platforms."""
    if not _CHAT_SIGN.search(text):
        return text
    return _CHAT_ID.sub(lambda match: "_" * len(match[0]), text)


def is_named(text: str, start: int) -> bool:
    """Whether the words before a value call it a phone number, a commit, a ticket or the like."""
    return bool(_NAMED.search(text, max(start - 40, 0), start))


def is_measured(text: str, end: int) -> bool:
    """Whether a unit or a street follows the number that ends here."""
    return bool(_MEASURED.match(text, end))
