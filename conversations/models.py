from datetime import timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Agent, Person, TenantOwned, age_index
from accounts.modes import Mode
from accounts.policy import Policy


class Conversation(TenantOwned):
    """Its id is `Actor.private_id(name)`.

    One that was private from the start, or was erased, has no name and shows nowhere. It still
    counts its turns, so that no fact can cite them afterwards.
    """

    person = models.ForeignKey(Person, models.CASCADE, null=True, db_index=False)
    agent = models.ForeignKey(Agent, models.CASCADE)
    name = models.CharField(max_length=200, blank=True)
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.NORMAL)
    mode_is_persons = models.BooleanField(default=False, help_text="No agent can change it.")
    turn_count = models.PositiveIntegerField(default=0)
    state = models.JSONField(default=dict)
    summary = models.TextField(blank=True)
    summary_through = models.PositiveIntegerField(default=0)
    summarised_at = models.DateTimeField(null=True)
    verbatim_after = models.PositiveIntegerField(
        default=0, help_text="Later turns go into a prompt beneath the summary, word for word."
    )
    revision = models.PositiveIntegerField(
        default=1, help_text="Raised by each erasure, and each change of state or mode."
    )
    erased_revision = models.PositiveIntegerField(default=1, help_text="As an erasure left it.")
    erased_at = models.DateTimeField(null=True, help_text="When an erasure last touched it.")
    erased_through = models.PositiveIntegerField(
        default=0, help_text="Turns up to this one are erased, though a later step may delete them."
    )
    unkept_reply_after = models.PositiveIntegerField(
        null=True, help_text="The reply to this turn was in flight during that erasure."
    )
    is_confiding = models.BooleanField(default=False, help_text="The person's last turn was.")
    paused_at = models.DateTimeField(null=True, help_text="Their last turn in a private pause.")
    extracted_through = models.PositiveIntegerField(default=0)
    extraction_due_at = models.DateTimeField(null=True, db_index=True)
    summary_due_at = models.DateTimeField(null=True, db_index=True)
    active_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_related_name = "conversations"
        indexes = [
            models.Index(fields=["person", "agent"], name="conversation_owner"),
            age_index("conversation_age", "active_at"),
        ]

    def summary_is_due(self, policy: Policy) -> bool:
        return self.turn_count - self.summary_through >= policy.summary_every


class TurnRole(models.TextChoices):
    USER = "user", _("Person")
    ASSISTANT = "assistant", _("Agent")
    TOOL = "tool", _("Tool")


class Learning(models.TextChoices):
    """How far a turn has been read for facts. It is blank until that is asked for."""

    STARTED = "started"
    DONE = "done"


class Turn(TenantOwned):
    conversation = models.ForeignKey(Conversation, models.CASCADE, db_index=False)
    number = models.PositiveIntegerField()
    role = models.CharField(max_length=10, choices=TurnRole)
    text = models.TextField()
    words = models.TextField(blank=True, help_text="The text as search sees it.")
    tokens = models.PositiveIntegerField(default=0)
    mode = models.CharField(max_length=10, choices=Mode, help_text="The mode that it came in.")
    is_sensitive = models.BooleanField(
        default=False, help_text="A fact that cited it was refused as sensitive."
    )
    learning = models.CharField(max_length=10, choices=Learning, blank=True)
    is_off_record = models.BooleanField(
        default=False, help_text="It was said in confidence or while not learning, or answers that."
    )
    vectors = models.BinaryField(default=b"", help_text="For an erasure's search.")
    encoded_by = models.CharField(max_length=255, blank=True, db_index=True)

    class Meta:
        default_related_name = "turns"
        indexes = [
            age_index("turn_age"),
            models.Index(
                fields=["conversation"], condition=models.Q(is_off_record=True), name="off_record"
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["conversation", "number"], name="turn_order")
        ]


class Withheld(models.TextChoices):
    """Why nothing may be learned from a message again."""

    PAUSED = "paused"
    REMOVED = "removed"  # It was erased, or its fact was stopped or rejected.


class Fingerprint(TenantOwned):
    """A keyed hash of a posted message, by which it is known if it is sent again.

    It outlives its turn and its conversation, and is made even for a turn that is not kept.
    """

    LIFE = timedelta(days=730)

    id = models.BigAutoField(primary_key=True)  # type: ignore[assignment]
    person = models.ForeignKey(Person, models.CASCADE, null=True)
    conversation_key = models.UUIDField()
    number = models.PositiveIntegerField(help_text="Its turn's.")
    is_persons = models.BooleanField()
    digest = models.BigIntegerField(db_index=True)
    withheld = models.CharField(max_length=10, choices=Withheld, blank=True)

    class Meta:
        default_related_name = "fingerprints"
        indexes = [
            models.Index(fields=["conversation_key", "id"], name="fingerprint_order"),
            models.Index(fields=["created_at"], name="fingerprint_age"),
        ]


class Unsearched(TenantOwned):
    """A person's conversations and traces, which an erasure has yet to search for copies."""

    search_id = models.UUIDField(db_index=True)
    person = models.ForeignKey(Person, models.CASCADE, null=True, help_text="None: agents' jobs.")
    before = models.DateTimeField(help_text="What came later is neither searched nor hidden.")
    steps_left = models.PositiveIntegerField()
    is_hidden = models.BooleanField(default=False, help_text="The search outlasted its request.")

    class Meta:
        default_related_name = "unsearched"


class StepKind(models.TextChoices):
    TOOL_CALL = "tool_call", _("Tool call")
    ERROR = "error", _("Error")
    NOTE = "note", _("Note")
    WRITE = "write", _("Write")


class Step(TenantOwned):
    """One step of a run's trace. A write's step holds codes and ids only."""

    person = models.ForeignKey(Person, models.CASCADE, null=True, db_index=False)
    agent = models.ForeignKey(Agent, models.CASCADE)
    run_id = models.UUIDField(help_text="`Actor.private_id(run)`.")
    run = models.CharField(max_length=200, blank=True)
    kind = models.CharField(max_length=10, choices=StepKind)
    tool = models.CharField(max_length=200, blank=True)
    text = models.TextField(blank=True)
    words = models.TextField(blank=True, help_text="The tool and text as search sees them.")
    result = models.JSONField(default=dict)

    class Meta:
        default_related_name = "steps"
        indexes = [
            models.Index(fields=["person", "agent", "run_id"], name="step_owner"),
            age_index("step_age"),
        ]
