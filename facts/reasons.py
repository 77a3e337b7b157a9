"""Why a write was refused, held or left unchanged: stable codes, each with its explanation."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from facts.categories import CONSENT_CODES, NAMES
from sentences.concerns import SENSITIVE


@dataclass(frozen=True)
class Explanation:
    for_agent: str
    for_person: StrOrPromise
    belongs_in: str = "nowhere"


@dataclass(frozen=True)
class Reason:
    """A code, and the field that it is about. It never carries the writer's text."""

    code: str
    field: str = "text"
    doubtful: bool = False

    @property
    def for_agent(self) -> str:
        if self.doubtful:
            return DOUBTS[self.code].for_agent
        return EXPLANATIONS[self.code].for_agent

    @property
    def for_person(self) -> str:
        if self.doubtful:
            return str(DOUBTS[self.code].for_person)
        return str(EXPLANATIONS[self.code].for_person)

    @property
    def belongs_in(self) -> str:
        return EXPLANATIONS[self.code].belongs_in


def on_record(code: str) -> str:
    """The code as a lasting record holds it. A sensitive category is never kept beside a person."""
    if code in CONSENT_CODES.values():
        return "needs_consent"
    return "sensitive" if code in SENSITIVE else code


def _doubt(why: str, for_person: StrOrPromise) -> Explanation:
    return Explanation(f"A person must confirm this: {why}.", for_person)


# A doubt is often mistaken, so these say what we could not tell, and accuse nobody.
_MAY_BE_PRIVATE = _doubt(
    "the gate could not tell whether it is too private to keep",
    _("We were not sure whether this is too private to keep, so we are asking first."),
)
_MAY_NOT_LAST = _doubt(
    "the gate could not tell whether it will last",
    _("We were not sure whether this will still be true in a month."),
)
_MAY_BE_NO_FACT = _doubt(
    "the gate could not tell whether it is one plain fact",
    _("We were not sure whether this is something to remember, so we are asking first."),
)
DOUBTS = {
    **dict.fromkeys((*SENSITIVE, "sensitive", "secret", "contact_details"), _MAY_BE_PRIVATE),
    **dict.fromkeys(("ephemeral", "finished_task", "record"), _MAY_NOT_LAST),
    **dict.fromkeys(("judgement", "command", "several_facts"), _MAY_BE_NO_FACT),
    "unsupported": _doubt(
        "the cited turn does not clearly say it",
        _("We were not sure that this is what was meant in the conversation."),
    ),
    "erased": _doubt(
        "they removed it earlier, and no newer turn of theirs is cited",
        _("This, or something like it, was removed earlier. Keep it only if it is wanted again."),
    ),
    "copied_from_other_scope": _doubt(
        "the same fact is kept in another scope",
        _("The same is kept elsewhere, for other people."),
    ),
}

_NOT_LEARNING = {
    "memory_off": Explanation(
        "Memory is switched off for this agent. Do not retry.",
        _("Memory is switched off for this assistant."),
        "conversation",
    ),
    "agent_stopped": Explanation(
        "An admin has stopped this agent. Do not retry.", _("This assistant has been stopped.")
    ),
    "paused": Explanation(
        "The person has paused memory. Do not retry, now or later.",
        _("Memory is paused, so nothing new is kept."),
    ),
    "mode": Explanation(
        "The mode of this token, conversation or turn does not allow it. Do not retry.",
        _("It comes from a conversation that is not used for memory."),
    ),
    "in_confidence": Explanation(
        "The person asked that this not be remembered.", _("It was said in confidence.")
    ),
    "since_pause": Explanation(
        "This may come from a pause: no turn since then shows it. Cite the person's turn.",
        _("It may come from a time when memory was paused."),
    ),
    "erased": Explanation(
        "The person removed this. If they say it again, cite that turn.",
        _("It was removed earlier."),
    ),
}
_SCOPE = {
    "scope_not_writable": Explanation(
        "The caller may not write in this scope. Use one that lists it as a writer.",
        _("Its author is not allowed to write here."),
        "personal",
    ),
    "copied_from_other_scope": Explanation(
        "This was recalled from another scope, and stays there. Do not copy it.",
        _("It was copied from memory that is meant for other people."),
        "original_scope",
    ),
}
_EVIDENCE = {
    "inferred": Explanation(
        "Guesses are not kept. Ask the person, then send it as confirmed.",
        _("It is the assistant's guess."),
        "run_trace",
    ),
    "tool_not_allowed": Explanation(
        "A fact from a tool must be verified, by a tool and field on the agent's allowlist. "
        "Call the tool again when you need the value.",
        _("It comes from a tool that may not add to memory."),
        "system_of_record",
    ),
    "not_persons_turn": Explanation(
        "The cited turn is not the person's own. Cite the turn in which they said it.",
        _("It comes from the assistant or a tool, not from a person."),
        "run_trace",
    ),
    "turn_not_kept": Explanation(
        "The cited turn was private or has been erased, so nothing is learned from it.",
        _("The words that it came from are no longer kept."),
    ),
    "unsupported": Explanation(
        "The cited turn does not say this. Keep close to the person's words, or cite another turn.",
        _("The conversation does not say this."),
        "conversation",
    ),
    "unchecked": Explanation(
        "This tenant keeps only checked facts. Post the person's turn first, then cite it.",
        _("It could not be checked against a conversation."),
        "conversation",
    ),
}
_SAFETY = {
    "secret": Explanation(
        "Credentials, cards, codes and id numbers are never kept. Do not reword and retry.",
        _("It looks like a password, key, card or id number. These are never kept."),
        "secret_store",
    ),
    **{
        str(code): Explanation(
            f"Facts about a person's {code.replace('_', ' ')} are not kept. "
            "Use it in this conversation only.",
            _("It is about a sensitive subject, such as health or beliefs, which is not kept."),
            "conversation",
        )
        for code in SENSITIVE
    },
    "sensitive": Explanation(
        "It is about a sensitive subject, which is not kept.",
        _("It is about a sensitive subject, such as health or beliefs, which is not kept."),
        "conversation",
    ),
    "contact_details": Explanation(
        "Other people's contact details are not kept. Look them up when you need them.",
        _("It holds someone else's contact details."),
        "system_of_record",
    ),
    "judgement": Explanation(
        "Judgements of a person are not kept. Keep only what they said about themselves.",
        _("It is a judgement of a person."),
    ),
    "command": Explanation(
        "Memory holds facts, not commands. State it as a fact, or propose a standing order.",
        _("It reads as a command. Write it as a fact, such as “Prefers short answers”."),
        "standing_order",
    ),
    "blocked_term": Explanation(
        "It holds a term that this tenant does not keep. Do not reword and retry.",
        _("It holds a word that is not allowed here."),
    ),
}
_DURABILITY = {
    "ephemeral": Explanation(
        "This will not matter in 30 days. Keep it in the conversation's task state.",
        _("It will be out of date within a month."),
        "conversation",
    ),
    "finished_task": Explanation(
        "Notes of finished work go in the run's trace. Keep only a lesson that can be reused.",
        _("It is a note of a finished task."),
        "run_trace",
    ),
    "record": Explanation(
        "Another system owns this value. Read it through a tool when you need it.",
        _("Another system keeps this, and a copy would go out of date."),
        "system_of_record",
    ),
}
_SIZE = {
    "several_facts": Explanation(
        "Send one fact in each write.", _("It holds several facts. Add them one by one."), "facts"
    ),
    "too_long": Explanation(
        "A fact's text is one sentence of at most 300 characters. Shorten or split it.",
        _("It is longer than 300 characters."),
        "documents",
    ),
    "full": Explanation(
        "The scope is full, and nothing in it may be evicted. Ask what can be forgotten.",
        _("This memory is full. Stop using something else first."),
        "conversation",
    ),
    "queue_full": Explanation(
        "Too many of your proposals are waiting. Try again once they are decided.",
        _("Too many suggestions are already waiting."),
        "conversation",
    ),
    "needs_approval": Explanation(
        "This needs a person's approval, and an autonomous run queues nothing.",
        _("It needs approval, and nobody was there to ask."),
        "run_trace",
    ),
}
_NEEDS_CONSENT = _(
    "It seems to be about a sensitive subject, so it is kept only with your consent."
)
_HELD = {
    "needs_consent": Explanation(
        "Its person's consent was needed.", _NEEDS_CONSENT, "conversation"
    ),
    **{
        CONSENT_CODES[category]: Explanation(
            f"A fact about a person's {category.replace('_', ' ')} is kept only with their "
            "consent, which they give in their portal or app. Do not reword and retry.",
            _NEEDS_CONSENT,
            "conversation",
        )
        for category in NAMES
    },
    "unreadable": Explanation(
        "The gate cannot read this text, so a person must confirm it.",
        _("It could not be checked automatically."),
        "conversation",
    ),
    "high_impact": Explanation(
        "It touches access, spending, security or production, so a person must approve it.",
        _("It touches access, spending, security or production."),
        "conversation",
    ),
    "shared_scope": Explanation(
        "A reviewer approves every write to a group or tenant scope.",
        _("Many people's assistants will use it."),
        "run_trace",
    ),
    "unverified_project_fact": Explanation(
        "A project fact needs a checked turn or an allowed tool, or else a reviewer's approval.",
        _("Only the assistant's word supports it."),
        "run_trace",
    ),
    "protected_fact": Explanation(
        "A person wrote or approved this fact, so a person must approve the change.",
        _("It changes something that a person wrote or approved."),
        "conversation",
    ),
    "procedure": Explanation(
        "A person approves every procedure.", _("Assistants will follow these steps."), "run_trace"
    ),
    "standing_order": Explanation(
        "A person approves every standing order.",
        _("Assistants will follow it in every conversation."),
        "conversation",
    ),
    "conflict": Explanation(
        "It may contradict the facts in `conflicts`. Send it again with `replaces` if the old "
        "fact is no longer true, or with `coexists_with` if both are.",
        _("It may contradict something that is already kept."),
        "conversation",
    ),
    "keeps_failing": Explanation(
        "The procedure keeps failing, and is out of use until a person approves it again.",
        _("Assistants report that it keeps failing."),
    ),
}
_UNCHANGED = {
    "already_known": Explanation("This is already known.", _("This is already kept.")),
    "newer_value_kept": Explanation(
        "This topic holds a value from a later turn, which stays.", _("A newer value is kept.")
    ),
    "no_longer_kept": Explanation(
        "This request was carried out before, and what it wrote is no longer available.",
        _("It is no longer kept."),
    ),
}

EXPLANATIONS = (
    _NOT_LEARNING | _SCOPE | _EVIDENCE | _SAFETY | _DURABILITY | _SIZE | _HELD | _UNCHANGED
)
