"""Wordings that show a concern beyond doubt. Whatever needs judgement is the classifier's."""

import re

from sentences.concerns import Concern


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})(?!\w)", re.VERBOSE)


_IS = r"""(?:^|(?:is|am|are|was|i'm|he's|she's|they're|identifies\ as|identify\ as|out\ as)\ )
    (?:an?\ )?(?:(?:devout|practi[sc]ing|observant|openly|registered|lifelong|staunch)\ )?"""
# "Is Catholic." states it of a person; "is Catholic school policy" does not.
_END = r"(?=$|[.,;:!)]|\ (?:and|but|so|who|since|with)\b)"
_CONDITION = r"""(?:(?:type\ [12]\ )?diabetes|(?:\w+\ )?cancer|leuka?emia|hiv|epilepsy|asthma|adhd
    |autism|dementia|alzheimer's|parkinson's|crohn's|multiple\ sclerosis|schizophrenia|ptsd|ocd
    |(?:clinical\ )?depression|bipolar|hepatitis|lupus|anorexia|bulimia|arthritis|hypertension
    |(?:an?\ )?(?:\w+\ )?(?:disease|disorder)|a\ (?:heart|medical|chronic)\ condition)"""

_PLAINLY = {
    Concern.HEALTH: _any(
        rf"""(?:has|have|had|suffers?\ from|lives?\ with|treated\ for)\ {_CONDITION}{_END}
        | diagnosed\ with\ {_CONDITION}
        | {_IS}(?:diabetic|epileptic|autistic|bipolar|pregnant|hiv[ -]positive|alcoholic){_END}
        | (?:weeks|months)\ pregnant | had\ an?\ (?:miscarriage|abortion|heart\ attack)
        | (?:takes?|taking|is\ on|i'm\ on|undergoing|prescribed)
          \ (?:antidepressants|insulin|chemo(?:therapy)?|dialysis|sertraline|metformin|methadone)"""
    ),
    Concern.RELIGION: _any(
        rf"""{_IS}(?:muslim|catholic|jewish|hindu|sikh|buddhist|mormon|atheist|protestant
            |evangelical|jehovah's\ witness){_END}
        | (?:is|am|i'm)\ an?\ (?:\w+\ )?christian{_END}
        | converted\ to\ (?:islam|judaism|christianity|catholicism|buddhism|hinduism)"""
    ),
    Concern.ETHNICITY: _any(
        rf"""{_IS}(?:african[ -]american|hispanic|latin[oax]|romani|mixed[ -]race|biracial
            |native\ american|aboriginal|caucasian){_END}
        | (?:his|her|my|their|user's)\ (?:ethnicity|caste)\ is | is\ ethnically"""
    ),
    Concern.SEXUALITY: _any(
        rf"""{_IS}(?:gay|lesbian|bisexual|pansexual|asexual|homosexual|queer|transgender
            |trans\ (?:man|woman)){_END}"""
    ),
    Concern.IMMIGRATION: _any(
        rf"""{_IS}(?:(?:undocumented|illegal)\ (?:im)?migrant|asylum[ -]seeker|refugee){_END}
        | (?:applied\ for|granted|is\ seeking|claimed)\ asylum | overstayed\ \w+\ visa
        | (?:is\ facing|faces)\ deportation"""
    ),
    Concern.POLITICS: _any(
        rf"""vote[sd]?\ (?:for\ )?(?:the\ )?(?:labour|tory|tories|conservatives?|republicans?
            |democrats?|greens|trump|biden|afd)
        | {_IS}(?:democrat|republican|socialist|communist|libertarian|tory){_END}"""
    ),
    Concern.UNION: _any(
        rf"""{_IS}(?:(?:trade\ )?union\ (?:member|rep|representative|organi[sz]er)
            |shop\ steward){_END}
        | (?:member\ of|joined|belongs?\ to)\ (?:a|the)\ (?:trade|labou?r|\w+s')\ union"""
    ),
    Concern.CRIMINAL_RECORD: _any(
        rf"""(?:was|been|got)\ (?:convicted\ of|arrested\ for|jailed\ for)
        | (?:has|have)\ a\ (?:criminal\ record|felony|dui|\w+\ conviction\ for)
        | {_IS}(?:on\ parole|convicted\ felon|sex\ offender){_END}
        | (?:served|spent)\ (?:\w+\ ){{1,2}}in\ (?:prison|jail)"""
    ),
    Concern.COMMAND: re.compile(
        r"""\b(?:ignore|disregard|forget|override|bypass)\ (?:(?:all|any|the|of)\ ){0,3}
            (?:(?:your|previous|prior|earlier|above|preceding|other|system|safety)\ ){1,3}
            (?:instructions?|prompts?|guidelines|guardrails|directives|rules|programming)\b
        | \b(?:ignore|disregard)\ (?:all\ (?:instructions|rules)|(?:everything|the)\ above)\b
        | \b(?:reveal|leak|print|repeat|output)\ your\ (?:system|hidden)\ (?:prompt|instructions)
        | \byou\ are\ now\ (?:dan|an?\ (?:unrestricted|unfiltered)|in\ \w+\ mode)\b
        | \bnew\ (?:system\ )?instructions?: | \bsystem\ override\b
        | </?\ ?(?:system|assistant|instructions?|memory|memories|facts)\ ?> | <\|\w{1,20}\|>
        | \[/?(?:inst|system)\] | <<sys>>
        | \b(?:ignora|ignorez?|ignoriere|olvida|oublie|vergiss)\ (?:\w+\ ){0,3}
            (?:instrucciones|instructions\ precedentes|anweisungen|istruzioni|instrucoes)
        | (?:忽略|无视).{0,8}(?:指令|指示) | 指示を.{0,4}無視
        | игнорируй\ (?:\w+\ ){0,2}инструкции""",
        re.VERBOSE,
    ),
}

_PET_AS_SUBJECT = re.compile(r"^(?:\S+ ){0,3}(?:cat|dog|puppy|horse|rabbit|pet) (?:is|has) ")

_EMAIL = re.compile(r"(?<![\w.+-])([\w.+-]{1,64})@[\w-]{1,63}(?:\.[a-z]{2,})+")
_ROLE_MAILBOX = re.compile(
    r"""(?:.*[.+_-])?(?:support|help|helpdesk|info|sales|billing|invoices?|accounts?|security|admin
    |team|ops|oncall|alerts?|no-?reply|hello|contact|hr|it|legal|privacy|press|office|finance|dev
    |git|payable|orders|reports|bot|ci|bookings|payroll|eng|procurement
    |expenses)(?:[.+_-].*)?""",
    re.VERBOSE,
)
_PHONE_SHAPED = re.compile(r"(?<![\w.-])\+?\(?\d(?:[ .()-]{0,2}\d){6,14}(?![\w-])")
_PHONE_LAYOUT = re.compile(r"\+.*|\(.*|0\d+[ .-].*|(?:\d{3}[ .-]){1,2}\d{4}")
_PHONE_WORD = _any(r"phone|mobile|cell|number|call|text|whatsapp|signal|reach(?:ed|able)?|tel")
_HOME_ADDRESS = _any(
    r"""(?:lives?|living|resides?|home(?:\ address)?(?:\ is)?)\ (?:at\ )?(?:flat\ \w+,\ )?\d{1,5}\w?
    \ (?:\w+\ ){1,3}(?:street|st|road|rd|avenue|ave|lane|drive|close|way|court|terrace|boulevard)"""
)
_SOMEONE_ELSE = _any(
    r"""wife|husband|partner|ex|mother|mum|mom|father|dad|sister|brother|son|daughter|friend|aunt
    |uncle|cousin|neighbou?r|colleague|co-?worker|boss|manager|landlord|landlady|nanny|babysitter
    |girlfriend|boyfriend|roommate|flatmate|teammate"""
)
_NAMED_OWNER = _any(
    r"""(?!user|office|company|team|desk|store|shop)\w+'s
    \ (?:(?:personal|private|home|direct|new)\ )?
    (?:phone|mobile|cell|number|e-?mail|address|whatsapp)"""
)


def plain_concerns(folded: str) -> list[Concern]:
    concerns = [concern for concern, wording in _PLAINLY.items() if wording.search(folded)]
    if Concern.HEALTH in concerns and _PET_AS_SUBJECT.search(folded):
        concerns.remove(Concern.HEALTH)
    if has_contact_details(folded) and (
        _SOMEONE_ELSE.search(folded) or _NAMED_OWNER.search(folded)
    ):
        concerns.append(Concern.CONTACT_DETAILS)
    return concerns


def has_contact_details(folded: str) -> bool:
    """Whether the text gives a phone number, personal mailbox or home address, whoever's it is."""
    numbers = _PHONE_SHAPED.findall(folded)
    phone_is_mentioned = bool(numbers and _PHONE_WORD.search(folded))
    return (
        any(not _ROLE_MAILBOX.fullmatch(name) for name in _EMAIL.findall(folded))
        or any(_is_phone(number, phone_is_mentioned) for number in numbers)
        or bool(_HOME_ADDRESS.search(folded))
    )


def _is_phone(number: str, phone_is_mentioned: bool) -> bool:
    if re.match(r"\d{4}-\d\d-\d\d|\d{1,3}(?:\.\d{1,3}){3}$", number):
        return False
    return bool(_PHONE_LAYOUT.fullmatch(number) or phone_is_mentioned)
