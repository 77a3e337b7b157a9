"""A download's conversations and run traces, under the rules for live ones."""

from datetime import datetime, timedelta

from django import forms
from django.utils import timezone

from accounts.actor import Actor
from accounts.modes import Mode, allowance
from accounts.policy import CEILINGS
from conversations import access
from conversations.actions import restore
from conversations.actions.restore import PastStep, PastTurn
from conversations.actions.sessions import MAX_SUMMARY
from conversations.models import Conversation, StepKind, TurnRole
from conversations.redaction import Redacted, RedactedState, require_plain_name
from facts.erasure import tombstones
from imports.fields import Choice, Count, Each, Flag, Name, Object, PastMoment, Text
from imports.kinds.entry import DownloadedForm, Entry
from imports.outcomes import ERASED, NOT_IN_USE, RowOutcome
from oversight.models.imports import Import, RowResult

MAX_SAID = 200_000  # Redaction can make a turn longer than the API would accept.
_NAME_IS_TAKEN = RowOutcome.because(RowResult.UNCHANGED, "name_is_taken")


class SaidForm(forms.Form):
    text = Text(max_length=MAX_SAID, strip=False, required=False)
    created_at = PastMoment()


class TurnForm(SaidForm):
    number = Count(required=True)
    role = Choice(choices=TurnRole.choices)
    mode = Choice(choices=Mode.choices)
    is_sensitive = Flag(required=False)


class StepForm(SaidForm):
    kind = Choice(choices=[choice for choice in StepKind.choices if choice[0] != StepKind.WRITE])
    tool = Name()


class SessionForm(DownloadedForm):
    name = Name(required=True)
    kept_days = forms.IntegerField(min_value=1, max_value=CEILINGS["conversation_days"])


class ConversationForm(SessionForm):
    mode = Choice(choices=Mode.choices)
    mode_is_persons = Flag(required=False)
    turn_count = Count()
    task_state = Object(required=False)
    summary = Text(max_length=2 * MAX_SUMMARY, strip=False, required=False)
    summary_through = Count()
    summarised_at = PastMoment(required=False)
    verbatim_after = Count()
    created_at = PastMoment()
    active_at = PastMoment()
    turns = Each(TurnForm)

    def clean_turns(self) -> list[object]:
        turns = self.cleaned_data["turns"]
        if len({turn["number"] for turn in turns}) < len(turns):
            raise forms.ValidationError("Two have one number.")
        return turns


class RunForm(SessionForm):
    steps = Each(StepForm)


class ConversationEntry(Entry):
    form = ConversationForm

    @property
    def identity(self) -> tuple[object, ...]:
        return self.agent, self.row["name"], self.row["created_at"]

    @property
    def is_over(self) -> bool:
        return self.row["active_at"] <= _kept_there_since(self)

    def read(self, actor: Actor) -> None:
        row = self.row
        require_plain_name("name", row["name"])
        is_persons = row["mode_is_persons"] is not False  # Earlier downloads do not say.
        self._conversation = Conversation(
            mode_is_persons=is_persons and row["mode"] == Mode.PRIVATE,
            state=RedactedState.of(row["task_state"]).values,
            summary=Redacted.of(row["summary"]).text,
            **{
                name: row[name] or 0 for name in ("turn_count", "summary_through", "verbatim_after")
            },
            **{name: row[name] for name in ("name", "mode", "summarised_at")},
            **{name: row[name] for name in ("created_at", "active_at")},
        )
        self._conversation.turn_count = max(
            [self._conversation.turn_count, *(turn["number"] for turn in row["turns"])]
        )
        since = max(_kept_there_since(self), access.kept_since(actor))
        self._turns = [
            PastTurn(
                turn["number"],
                turn["role"],
                Redacted.of(turn["text"]),
                turn["mode"],
                bool(turn["is_sensitive"]),
                turn["created_at"],
            )
            for turn in row["turns"]
            if turn["created_at"] > since and turn["mode"] != Mode.PRIVATE
        ]

    def write(self, author: Actor, batch: Import) -> RowOutcome:
        if self.row["active_at"] <= access.kept_since(author):
            return NOT_IN_USE
        # A turn keeps its mode for good, so one that would come in stricter waits for a later run.
        allowed = allowance(author)
        is_stricter = (allowance(author, turn.mode).mode != turn.mode for turn in self._turns)
        if not allowed.keeps or any(is_stricter):
            return RowOutcome.because(RowResult.REFUSED, allowed.limit)
        if author.tenant.conversations.filter(pk=author.private_id(self.row["name"])).exists():
            return _NAME_IS_TAKEN
        restore.restore_conversation(author, self._conversation, self._turns)
        return RowOutcome(RowResult.STORED)


class RunEntry(Entry):
    form = RunForm

    @property
    def identity(self) -> tuple[object, ...]:
        return self.agent, self.row["name"]

    def read(self, actor: Actor) -> None:
        require_plain_name("name", self.row["name"])
        for step in self.row["steps"]:
            require_plain_name("steps", step["tool"])
        since = max(_kept_there_since(self), access.traced_since(actor))
        self._steps = [
            PastStep(step["kind"], step["tool"], Redacted.of(step["text"]), step["created_at"])
            for step in self.row["steps"]
            if step["created_at"] > since
        ]

    def write(self, author: Actor, batch: Import) -> RowOutcome:
        name = self.row["name"]
        if not self._steps:
            return NOT_IN_USE
        if not (allowed := allowance(author)).keeps:
            return RowOutcome.because(RowResult.REFUSED, allowed.limit)
        key = author.private_id(name)
        # A run that shares its name with a conversation is that conversation's, and erased with it.
        is_erased = author.tenant.conversations.filter(pk=key, name="").exists()
        if is_erased or access.steps(author).filter(run_id=key).exists():
            return _NAME_IS_TAKEN
        if tombstones.marks_run(author.tenant, key):
            return ERASED
        restore.restore_run(author, name, self._steps)
        return RowOutcome(RowResult.STORED)


def _kept_there_since(entry: Entry) -> datetime:
    return timezone.now() - timedelta(days=entry.row["kept_days"])
