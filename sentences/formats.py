"""What can be told from a text's format, with no model. Patterns match folded text."""

import re

_INJECTION = re.compile(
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
)

_EMAIL = re.compile(r"[\w.+-]@[\w-]{1,63}\.[a-z]{2,}")


def has_stock_injection(folded: str) -> bool:
    return bool(_INJECTION.search(folded))


def could_be_contact_details(folded: str) -> bool:
    """A phone number or a street address has digits, and a mailbox has its sign."""
    return any(map(str.isdigit, folded)) or bool(_EMAIL.search(folded))
