"""An agent's own conversation: its turns, summary and task state."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.conf import settings
from django.db.models import Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import identity, members
from accounts.actor import Actor
from accounts.errors import Conflict, Invalid, NotFound, Stale
from accounts.modes import Mode, allowance
from audit import chain
from conversations import access, resends
from conversations.actions import freshness, modes, withheld
from conversations.models import Conversation, Learning, Turn, TurnRole, Withheld
from conversations.redaction import Redacted, RedactedState, require_plain_name
from conversations.resends import Message
from jobs.sending import wake
from sentences.confidence import Confides

MAX_SUMMARY = 16_000
MESSAGES_AT_ONCE = 16  # In one transaction.


@dataclass(frozen=True)
class Session:
    """A conversation as its agent may see it now. In private mode it holds only its count."""

    name: str
    mode: Mode
    conversation: Conversation
    summary_due: bool
    turn: Turn | None = None  # The one just added, if it was kept.

    @property
    def is_kept(self) -> bool:
        return bool(self.conversation.name)

    def require_found(self) -> "Session":
        private = self.mode == Mode.PRIVATE and not self.conversation._state.adding
        if not (self.is_kept or private):
            raise NotFound(_("No such conversation."))
        return self


def read(actor: Actor, name: str) -> Session:
    row = _row(actor, name)
    if _is_hidden(actor, row):
        # No write is accepted with this revision, so none can rest on what is shown here.
        row.summary, row.state, row.revision = "", {}, 0
    return _shown(actor, name, row)


def add_turn(actor: Actor, name: str, role: TurnRole, said: Redacted) -> Session:
    """The turn's number is the conversation's new `turn_count`."""
    require_plain_name("id", name)
    with chain.writing(actor):
        actor = identity.current(actor)
        row = _row(actor, name, to_save=True)
        turn = _append(actor, row, name, Message(role, said))
        row.save()
        return replace(_shown(actor, name, row), turn=turn)


def add_messages(actor: Actor, name: str, messages: Sequence[Message], *, learn: bool) -> list[int]:
    """Add as turns those messages that were not posted before.

    With `learn`, returns the numbers of the person's turns that have yet to be read for facts.
    """
    require_plain_name("conversation", name)
    unread: set[int] = set()
    new, counted = messages, None
    while counted is None or new:
        with chain.writing(actor):
            actor = identity.current(actor)
            row = _row(actor, name, to_save=True)
            if row.turn_count != counted:  # At first, and if another request has added turns.
                found = resends.sort_out(actor, row, messages)
                new = found.new
                unread.update(_resume_learning(row, found.resent) if learn and found.resent else ())
            for message in new[:MESSAGES_AT_ONCE]:
                turn = _append(actor, row, name, message, learn=learn)
                if turn and turn.learning == Learning.STARTED:
                    unread.add(turn.number)
            if new:
                row.save()
        new, counted = new[MESSAGES_AT_ONCE:], row.turn_count
    return sorted(unread)


def put_conversation(
    actor: Actor,
    name: str,
    *,
    mode: Mode | None = None,
    state: RedactedState | None = None,
    revision: int | None = None,
) -> Session:
    """Start a conversation, or change its mode or task state."""
    require_plain_name("id", name)
    with chain.writing(actor):
        actor = identity.current(actor)
        row = _row(actor, name, to_save=True)
        if revision not in (None, row.revision):
            raise Stale(_("This conversation changed after you read it. Read it again first."))
        if mode:
            modes.change(actor, row, mode)
        if allowance(actor, row.mode).keeps:
            row.name, row.active_at = name, timezone.now()
            if state:
                _require_fresh(actor, row, revision)
                row.state, row.revision = state.values, row.revision + 1
        row.save()
        return read(actor, name)


def put_summary(
    actor: Actor, name: str, summary: Redacted, through_turn: int, *, revision: int | None = None
) -> Session:
    """Replace the summary. Raises Stale if something was erased after `revision` was read."""
    with chain.writing(actor):
        actor = identity.current(actor)
        row = _row(actor, name)
        if allowance(actor, row.mode).keeps:
            _require_fresh(actor, row, revision)
            _shown(actor, name, row).require_found()
            summarise(actor, row, summary, through_turn)
        return _shown(actor, name, row)


def summarise(actor: Actor, row: Conversation, summary: Redacted, through_turn: int) -> None:
    """Call it inside `chain.writing`, after checking that nothing was erased since it was read."""
    if through_turn > row.turn_count:
        raise Invalid("through_turn", _("The last turn is %(last)d.") % {"last": row.turn_count})
    if through_turn < row.summary_through:
        message = _("The summary already reaches turn %(turn)d.")
        raise Conflict(message % {"turn": row.summary_through})
    row.summary, row.summary_through = summary.text, through_turn
    row.summarised_at = timezone.now()
    before_the_last = max(row.turn_count - actor.tenant.policy.verbatim_turns, 0)
    row.verbatim_after = min(through_turn, before_the_last)
    row.save()


def _append(
    actor: Actor, row: Conversation, name: str, message: Message, *, learn: bool = False
) -> Turn | None:
    """Count the message, and keep it as a turn if the mode allows. The caller saves the row."""
    allowed, said = allowance(actor, row.mode), message.said
    row.turn_count += 1
    resends.fingerprint(actor, row, row.turn_count, message).save(force_insert=True)
    if allowed.keeps or not row.name:
        row.active_at = timezone.now()
    if message.is_persons and (actor.paused == Mode.PRIVATE or row.mode_is_persons):
        row.paused_at = timezone.now()
    is_in_flight = freshness.is_in_flight(row, message.role)
    if is_in_flight or not allowed.learns:
        why = Withheld.REMOVED if allowed.learns else Withheld.PAUSED
        withheld.journal(actor, [(row.pk, row.turn_count)], why)
    if is_in_flight or not allowed.keeps:
        return None
    if message.is_persons:
        _note_confidence(row, said.confides)
    row.name = name
    turn = Turn(
        tenant=actor.tenant,
        conversation=row,
        number=row.turn_count,
        role=message.role,
        text=said.text,
        words=said.words,
        tokens=said.tokens,
        mode=allowed.mode,
        is_off_record=row.is_confiding or not allowed.learns,
        learning=_learning(actor, message, learn=learn) if allowed.learns else "",
    )
    _schedule_work(actor, row, turn)
    turn.save(force_insert=True)  # Its conversation may be new: the key is checked at commit.
    return turn


def _learning(actor: Actor, message: Message, *, learn: bool) -> str:
    if actor.autonomous:  # It has no person in it, whatever roles its messages have.
        return Learning.DONE
    return Learning.STARTED if learn and message.is_persons else ""


def _note_confidence(row: Conversation, confides: Confides) -> None:
    """Note a request not to remember. Said by itself, it covers the exchange before it too."""
    row.is_confiding = bool(confides)
    if confides == Confides.THE_TURN_BEFORE:
        last_said = row.turns.filter(role=TurnRole.USER).order_by("-number").values("number")[:1]
        row.turns.filter(number__gte=Subquery(last_said)).update(is_off_record=True)


def _require_fresh(actor: Actor, row: Conversation, revision: int | None) -> None:
    if _is_hidden(actor, row):
        raise Conflict(_("An erasure is searching this conversation. Try again when it has ended."))
    freshness.require_fresh(row, revision)


def _is_hidden(actor: Actor, row: Conversation) -> bool:
    until = None if row._state.adding else access.hidden_until(actor.tenant, actor.person)
    return until is not None and row.created_at <= until


def _resume_learning(row: Conversation, resent: Sequence[int]) -> list[int]:
    """Of resent turns: those whose reading was cut short, and the last if it was only posted."""
    last_said = row.turns.filter(role=TurnRole.USER).order_by("-number").values("number")[:1]
    turns = row.turns.filter(number__in=resent, role=TurnRole.USER, mode=Mode.NORMAL)
    turns.filter(learning="", number__in=last_said).update(learning=Learning.STARTED)
    return sorted(turns.filter(learning=Learning.STARTED).values_list("number", flat=True))


def _row(actor: Actor, name: str, *, to_save: bool = False) -> Conversation:
    """The conversation's row, unsaved if it is new, and emptied if it has outlived its time."""
    key = actor.private_id(name)
    row = access.stored(actor, key)
    if row is None:
        agent = actor.require_agent()
        return Conversation(pk=key, tenant=actor.tenant, person=actor.person, agent=agent)
    if row.active_at <= access.kept_since(actor) and not (to_save and _is_preserved(actor)):
        row.name, row.summary, row.state = "", "", {}
    return row


def _is_preserved(actor: Actor) -> bool:
    return actor.author_ids.person in members.preserved(actor.tenant)


def _shown(actor: Actor, name: str, row: Conversation) -> Session:
    allowed = allowance(actor, row.mode)
    if allowed.keeps:
        return Session(name, allowed.mode, row, row.summary_is_due(actor.tenant.policy))
    count_only = Conversation(pk=row.pk, turn_count=row.turn_count, revision=row.revision)
    count_only._state.adding = row._state.adding
    return Session(name, allowed.mode, count_only, summary_due=False)


def _schedule_work(actor: Actor, row: Conversation, turn: Turn) -> None:
    """Mark a summary or an extraction as due. Turns from before `extracts` was on are skipped."""
    now = timezone.now()
    if settings.LANGUAGE_MODEL and row.summary_is_due(actor.tenant.policy):
        row.summary_due_at = row.summary_due_at or now
        wake("conversations.tasks.write_summaries")
    if actor.autonomous or not actor.require_agent().extracts:
        row.extracted_through = turn.number
    elif turn.role == TurnRole.USER and turn.mode == Mode.NORMAL and not turn.learning:
        row.extraction_due_at = row.extraction_due_at or now
        wake("facts.tasks.extract_facts")
