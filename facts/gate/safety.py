"""What a tenant's policy makes of the findings about a text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from accounts.policy import Policy
from facts.drafts import Draft
from facts.gate.reading import MAX_TEXT, Reading, side_texts
from facts.reasons import Reason
from sentences.concerns import Concern
from sentences.normalise import fold

_ONLY_HELD = {Concern.HIGH_IMPACT, Concern.UNREADABLE}
# An instruction is a command by nature, and speaks of tasks and records.
_NORMAL_IN_INSTRUCTIONS = {
    Concern.COMMAND,
    Concern.EPHEMERAL,
    Concern.FINISHED_TASK,
    Concern.RECORD,
    Concern.SEVERAL_FACTS,
}


@dataclass(frozen=True)
class Safety:
    refusals: tuple[Reason, ...]
    holds: tuple[Reason, ...]


def weigh(reading: Reading, policy: Policy, *, is_instruction: bool) -> Safety:
    draft = reading.draft
    refusals = list(blocked(draft, policy))
    holds = []
    for field, finding in reading.findings:
        concern = finding.concern
        if concern in policy.allowed_categories:
            continue
        if is_instruction and concern in _NORMAL_IN_INSTRUCTIONS:
            continue
        if concern in _ONLY_HELD:
            holds.append(Reason(concern, field))
        elif finding.clear:
            refusals.append(Reason(concern, field))
        else:
            holds.append(Reason(concern, field, doubtful=True))
    if len(draft.text) > MAX_TEXT:
        refusals.append(Reason("too_long"))
    return Safety(tuple(dict.fromkeys(refusals)), tuple(dict.fromkeys(holds)))


def blocked(draft: Draft, policy: Policy) -> Iterator[Reason]:
    if not policy.blocked_terms:
        return
    terms = "|".join(
        r"[\W_]*".join(map(re.escape, fold(term).split())) for term in policy.blocked_terms
    )
    # Only Latin letters and digits continue a word: Chinese and Japanese put no space around one.
    pattern = re.compile(rf"(?<![a-z0-9])(?:{terms})s?(?![a-z0-9])")
    texts = [("text", draft.text), *side_texts(draft)]
    yield from (Reason("blocked_term", name) for name, text in texts if pattern.search(fold(text)))
