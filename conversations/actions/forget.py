"""Erasing from conversations and traces. The caller is inside `chain.writing`, and records it."""

from collections.abc import Callable
from functools import partial
from uuid import UUID

from django.db.models import F, QuerySet

from conversations import passages, search
from conversations.actions import freshness
from conversations.models import Conversation, Step, Turn
from sentences.words import count_tokens

Goes = Callable[[UUID, str], bool]


def drop_summaries(conversations: QuerySet[Conversation]) -> None:
    """Drop their summaries, and refuse any new one that was written from an earlier reading."""
    conversations.update(summary="", summary_through=0, summarised_at=None, verbatim_after=0)
    freshness.require_rereading(conversations)


def drop_state(conversations: QuerySet[Conversation]) -> None:
    conversations.update(state={})


def blank(conversations: QuerySet[Conversation]) -> None:
    drop_summaries(conversations)
    no_work = {"summary_due_at": None, "extraction_due_at": None}
    conversations.update(name="", state={}, erased_through=F("turn_count"), **no_work)


def cut_turns(turns: QuerySet[Turn], goes: Goes) -> None:
    """Take out each passage for which `goes(row id, passage)`. A turn with no other is deleted."""
    emptied = []
    for pk, text in list(turns.values_list("pk", "text")):
        if left := passages.cut(text, partial(goes, pk)):
            said = {"text": left, "words": search.index(left), "tokens": count_tokens(left)}
            Turn.across_tenants.filter(pk=pk).update(**said, vectors=b"", encoded_by="")
        else:
            emptied.append(pk)
    Turn.across_tenants.filter(pk__in=emptied).delete()


def cut_steps(steps: QuerySet[Step], goes: Goes) -> None:
    for step in steps:
        left = passages.cut(step.text, partial(goes, step.pk))
        if left and not any(goes(step.pk, name) for name in (step.tool, step.run)):
            step.text, step.words = left, search.index(step.tool) + search.index(left)
            step.save(update_fields=["text", "words"])
        else:
            step.delete()


def cut_summaries(conversations: QuerySet[Conversation], goes: Goes) -> None:
    for pk, summary in list(conversations.values_list("pk", "summary")):
        if left := passages.cut(summary, partial(goes, pk)):
            conversations.filter(pk=pk).update(summary=left)
        else:
            drop_summaries(conversations.filter(pk=pk))
    freshness.require_rereading(conversations)


def cut_states(conversations: QuerySet[Conversation], goes: Goes) -> None:
    for pk, state in list(conversations.values_list("pk", "state")):
        conversations.filter(pk=pk).update(state=passages.cut_state(state, partial(goes, pk)))
    freshness.require_rereading(conversations)
