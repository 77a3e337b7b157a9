"""Secrets that machines make: vendors' tokens, private keys, credentials in URLs and headers."""

import re
from collections.abc import Iterator
from itertools import pairwise

from detect_secrets.plugins import (
    discord,
    github_token,
    gitlab_token,
    mailchimp,
    openai,
    pypi_token,
    sendgrid,
    slack,
    square_oauth,
    stripe,
    telegram_token,
    twilio,
)

from sentences.secrets.harmless import is_named

_VENDOR_FORMATS = [
    *discord.DiscordBotTokenDetector.denylist,
    *github_token.GitHubTokenDetector.denylist,
    *gitlab_token.GitLabTokenDetector.denylist,
    *mailchimp.MailchimpDetector.denylist,
    *openai.OpenAIDetector.denylist,
    *pypi_token.PypiTokenDetector.denylist,
    *sendgrid.SendGridDetector.denylist,
    *slack.SlackDetector.denylist,
    *square_oauth.SquareOAuthDetector.denylist,
    *stripe.StripeDetector.denylist,
    *telegram_token.TelegramBotTokenDetector.denylist,
    *twilio.TwilioKeyDetector.denylist,
]
# The library's patterns are not all linear, so they see one word at a time, cut to this length.
_LONGEST_TOKEN = 200
_LONG_WORD = re.compile(r"[\w.:/+-]{20,}", re.ASCII)

_FORMATS = re.compile(
    r"""
    ma_(?:app|agent|user|op|link|invite)_[\w-]{43,}
    | (?<![A-Za-z0-9_-]) (?:
        (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b
        | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,} | AGE-SECRET-KEY-1\w{20,}
        | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*
        | (?: sk|rk|whsec|hf|gsk|r8|npm|gh[pousr]|github_pat|glpat|glsa|dckr_pat|do[por]_v1
            | shp(?:at|ss|ca|pa)|lin_api|ntn|sbp|pplx|xai|xapp|xox[a-z]|hv[sb]|PMAK|NRAK|figd
          ) [_.-] (?=[\w-]{0,60}?[A-Za-z0-9]{14}) (?=[\w-]{0,60}?(?:\d|[a-z][A-Z]{2})) [\w-]{16,}
        | dapi[0-9a-f]{32} | key-[0-9a-f]{32}
    )
    | \$(?:2[aby]|argon2id?|[156y])\$[\w./$=,+]{30,}
    | -----BEGIN[ A-Z0-9]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
      (?: (?:\s|\\n)*+ (?:[\w+/=]{16,}+|[\w+/]{0,15}+=++|[\w+/]++(?=(?:\s|\\n)*+-----END)
                          |(?:Proc-Type|DEK-Info|Version):[^\n]{0,80}) )*+
      (?: (?:\s|\\n)*+ -----END[ A-Z0-9]{0,40}----- )?
    """,
    re.VERBOSE | re.ASCII,
)
_CARRIERS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"://[^\s:/@]{0,100}+:([^\s/]{1,200})@[\w\[]",
        r"(?i)\bauthorization[\"']?: ?[\"']?(?:basic|bearer|token) ([\w.+/=~-]{8,})",
        r"\b[Bb]earer (?=[\w.+/-]{0,40}\d)([\w.+/=~-]{16,})",
        r"(?i)[?&;](?:sig|signature|x-amz-signature|accountkey|sharedaccesskey)=([\w%+/=-]{16,})",
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})",
        r"\bcurl\b[^\n]{0,200}? (?:-u|--user) [\"']?[\w.@-]{1,60}:([^\s\"']+)",
        r"\b(?:mysql\w{0,6}\b[^\n]{0,100}? -p|sshpass -p ?)[\"']?([^\s\"']{4,})",
    )
]
# Most text has none of these, and is spared the search for carriers.
_CARRIER_SIGN = re.compile(r"[:=/]|earer | -p")
_PLACEHOLDER = re.compile(
    r"""[<{\[].* | [$%](?:[{(].*|[A-Z_]+%?|[a-z_]+) | (\D)\1* | [A-Z]+(?:_[A-Z]+)+
    | (?i:pass(?:word)?|pwd|secret|token|your[\w-]*)""",
    re.VERBOSE,
)
# A capital, a small letter, a digit and a symbol in one short word: what sign-up forms demand.
_COMPLEX_WORD = re.compile(
    r"""(?<![!-~]) (?=[\w!@#$%&*-]{8,32}+[.,]?(?![!-~]))
    (?=\S*[A-Z]) (?=\S*[a-z]) (?=\S*\d) (?=\S*\w(?:[!$%&*#]|@\D)) [\w!@#$%&*-]+""",
    re.VERBOSE | re.ASCII,
)
_SYMBOL = re.compile(r"[!$%&*#@]")
_OPAQUE = re.compile(r"[\w+/-]{24,}={0,2}", re.ASCII)
_PUBLIC_LEAD = re.compile(r"(?:base64,|ssh-\w+ |nistp\d+ |(?i:sha\d+)[:=]|://[^\s]*)$")
_PUBLIC_PREFIX = re.compile(
    r"sha\d+-|pk_|(?:call|toolu|msg|req|chatcmpl|thread|run|conv|resp|asst|step|price|cus|sub|pi|ch)[_-]"
)
_WORD_LIKE = re.compile(r"[A-Z]?[a-z]{3,}")


def find(text: str) -> Iterator[tuple[int, int]]:
    for match in _FORMATS.finditer(text):
        yield match.span()
    for carrier in _CARRIERS if _CARRIER_SIGN.search(text) else ():
        for match in carrier.finditer(text):
            if not is_placeholder(match[1]):
                yield match.span(1)
    if _SYMBOL.search(text):
        yield from (match.span() for match in _COMPLEX_WORD.finditer(text))
    for word in _LONG_WORD.finditer(text):
        yield from _vendor_tokens(word)
    for match in _OPAQUE.finditer(text):
        if _looks_random(match[0]) and not _is_public(match):
            yield match.span()


def is_placeholder(value: str) -> bool:
    """Whether the value only marks where a secret goes, as `${DB_PASSWORD}` does."""
    return bool(_PLACEHOLDER.fullmatch(value))


def _vendor_tokens(word: re.Match[str]) -> Iterator[tuple[int, int]]:
    for pattern in _VENDOR_FORMATS:
        if found := pattern.search(word[0][:_LONGEST_TOKEN]):
            yield word.start() + found.start(), word.start() + len(word[0].rstrip(".:"))


def _looks_random(value: str) -> bool:
    """Random text keeps changing between capitals, small letters and digits; names do not."""
    kinds = [c.isupper() + 2 * c.isdigit() for c in value if c.isalnum()]
    if len(kinds) < 22 or not {0, 1} <= set(kinds):
        return False
    changes = sum(one != other for one, other in pairwise(kinds))
    in_words = sum(map(len, _WORD_LIKE.findall(value)))
    return changes > 0.4 * len(kinds) and in_words < 0.45 * len(kinds)


def _is_public(match: re.Match[str]) -> bool:
    """Digests, public keys, inline images, object ids and links are random, and no secret."""
    lead = match.string[max(match.start() - 80, 0) : match.start()]
    public = _PUBLIC_PREFIX.match(match[0]) or _PUBLIC_LEAD.search(lead)
    return bool(public) or is_named(match.string, match.start())
