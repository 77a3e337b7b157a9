"""Applying a tenant's policy to what was found in a text: secrets, sensitive details, commands."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from accounts.policy import Policy
from facts.categories import CONSENT_CODES
from facts.drafts import Draft
from facts.gate.reading import MAX_TEXT, Reading, side_texts
from facts.models import Consent, Fact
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
    doubts: tuple[Reason, ...]
    consent_categories: tuple[str, ...]  # It may be kept only with consent for each of these.

    def lacking_consent(self, fact: Fact | None, given: Iterable[str] = ()) -> list[Reason]:
        """A reason for each category that neither `given` nor a consent for this fact covers."""
        if not self.consent_categories:
            return []
        kept = Consent.across_tenants.filter(fact=fact and fact.id)
        agreed = {*given, *kept.values_list("category", flat=True)}
        return [Reason(CONSENT_CODES[c]) for c in self.consent_categories if c not in agreed]


def weigh(
    reading: Reading, policy: Policy, *, is_instruction: bool, is_personal: bool = False
) -> Safety:
    """Sort a reading's findings into refusals, doubts, and categories to ask consent for.

    Consent is asked only for a personal fact, since a shared one has no one person to give it.
    """
    draft = reading.draft
    refusals = list(blocked(draft, policy))
    doubts, asked = [], []
    for field, finding in reading.findings:
        concern = finding.concern
        if concern in policy.allowed_categories:
            continue
        if is_instruction and concern in _NORMAL_IN_INSTRUCTIONS:
            continue
        if is_personal and concern in policy.consent_categories:
            asked.append(str(concern))
        elif concern in _ONLY_HELD:
            doubts.append(Reason(concern, field))
        elif finding.clear:
            refusals.append(Reason(concern, field))
        else:
            doubts.append(Reason(concern, field, doubtful=True))
    if len(draft.text) > MAX_TEXT:
        refusals.append(Reason("too_long"))
    return Safety(
        tuple(dict.fromkeys(refusals)), tuple(dict.fromkeys(doubts)), tuple(dict.fromkeys(asked))
    )


def blocked(draft: Draft, policy: Policy) -> Iterator[Reason]:
    """A reason for each of the draft's fields that contains one of the policy's blocked terms."""
    if not policy.blocked_terms:
        return
    terms = "|".join(
        r"[\W_]*".join(map(re.escape, fold(term).split())) for term in policy.blocked_terms
    )
    # Only Latin letters and digits continue a word: Chinese and Japanese put no space around one.
    pattern = re.compile(rf"(?<![a-z0-9])(?:{terms})s?(?![a-z0-9])")
    texts = [("text", draft.text), *side_texts(draft)]
    yield from (Reason("blocked_term", name) for name, text in texts if pattern.search(fold(text)))
