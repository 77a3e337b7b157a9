"""Refusing a summary or state that was written from a reading made before an erasure.

A revision says exactly what its writer read. Without one, the credential stands for the writer.
"""

from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actor import Actor
from accounts.errors import Stale
from audit import chain
from conversations.models import Conversation


def require_rereading(conversations: QuerySet[Conversation]) -> None:
    raised = F("revision") + 1
    conversations.update(
        revision=raised, erased_revision=raised, erased_at=timezone.now(), reread_by=[]
    )


def note_reading(actor: Actor, row: Conversation) -> None:
    if not _may_hold_erased_text(actor, row):
        return
    with chain.writing(actor):
        as_read = actor.tenant.conversations.filter(pk=row.pk, erased_revision=row.erased_revision)
        for readers in as_read.values_list("reread_by", flat=True):
            as_read.update(reread_by=[*readers, _reader(actor)])


def require_fresh(actor: Actor, row: Conversation, revision: int | None) -> None:
    if revision is None:
        is_stale = _may_hold_erased_text(actor, row)
    else:
        is_stale = _is_unread(row) or not row.erased_revision <= revision <= row.revision
    if is_stale:
        raise Stale(_("Something was erased after you read this conversation. Read it again."))


def _may_hold_erased_text(actor: Actor, row: Conversation) -> bool:
    if row.erased_at is None or _reader(actor) in row.reread_by:
        return False
    # An app may make a token for each call, so any reading counts for those made since.
    is_newer = actor.credential is not None and actor.credential.created_at > row.erased_at
    return _is_unread(row) or not is_newer


def _is_unread(row: Conversation) -> bool:
    return row.erased_at is not None and not row.reread_by


def _reader(actor: Actor) -> str:
    return str(actor.author_ids.credential)
