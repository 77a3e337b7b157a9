from collections.abc import Iterable

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.errors import Stale
from accounts.models import Agent, Person, Scope, TenantOwned


class FactType(models.TextChoices):
    PROFILE = "profile", _("Profile")
    PROJECT = "project", _("Project")
    EPISODIC = "episodic", _("Lesson")
    PROCEDURE = "procedure", _("Procedure")


class Origin(models.TextChoices):
    """How the writer says that it knows."""

    STATED = "stated", _("Stated")
    CONFIRMED = "confirmed", _("Confirmed")
    VERIFIED = "verified", _("Verified by a tool")
    INFERRED = "inferred", _("Inferred")


class Evidence(models.TextChoices):
    """What the server could establish of that."""

    REPORTED = "reported", _("Reported by the agent")
    CHECKED = "checked", _("Checked against the conversation")
    ALLOWLISTED = "allowlisted", _("From an allowed tool")
    WRITTEN = "written", _("Written by a person")
    IMPORTED = "imported", _("Imported")


class Content(TenantOwned):
    """What a fact and a proposal share. A procedure's `text` says when to use it."""

    WORDS = ("text", "steps", "pitfalls")
    SETTINGS = ("type", "topic", "always", "standing_order")
    SOURCE = ("conversation", "turn", "run", "tool", "field", "quote")
    PROVENANCE = (*SOURCE, "conversation_key", "origin", "evidence", "said_at", "author", "agent")
    NO_SOURCE = dict.fromkeys(("conversation", "run", "quote"), "") | {"conversation_key": None}

    scope = models.ForeignKey(Scope, models.CASCADE)

    text = models.TextField()
    steps = models.JSONField(default=list)
    pitfalls = models.JSONField(default=list)

    type = models.CharField(max_length=10, choices=FactType, default=FactType.PROFILE)
    topic = models.CharField(max_length=100, blank=True)
    always = models.BooleanField(default=False)
    standing_order = models.BooleanField(default=False)

    conversation = models.CharField(max_length=200, blank=True)
    conversation_key = models.UUIDField(null=True, help_text="The conversation's id.")
    turn = models.PositiveIntegerField(null=True)
    run = models.CharField(max_length=200, blank=True)
    tool = models.CharField(max_length=200, blank=True)
    field = models.CharField(max_length=200, blank=True)
    quote = models.TextField(blank=True)
    origin = models.CharField(max_length=10, choices=Origin)
    evidence = models.CharField(max_length=12, choices=Evidence)
    said_at = models.DateTimeField(default=timezone.now)
    author = models.ForeignKey(
        Person, models.SET_NULL, null=True, related_name="authored_%(class)ss"
    )
    agent = models.ForeignKey(Agent, models.SET_NULL, null=True)

    class Meta:
        abstract = True

    @property
    def is_procedure(self) -> bool:
        return self.type == FactType.PROCEDURE

    @property
    def is_instruction(self) -> bool:
        return self.is_procedure or self.standing_order

    @property
    def words(self) -> list[object]:
        return self.words_of(self)

    @classmethod
    def words_of(cls, version: object) -> list[object]:
        """`words`, for a row of `Fact.history`, which has a fact's columns but no methods."""
        return [getattr(version, name) for name in cls.WORDS]

    def require_version(self, seen: int | None) -> None:
        """Raise `Stale`, saying what changed, unless this is the version that the caller saw."""
        if seen is not None and seen != self.version:  # type: ignore[attr-defined]
            refusal = gettext("This changed after you saw it, so nothing was done.")
            raise Stale(f"{refusal} {self.change_since(seen)}")

    def change_since(self, seen: int) -> str:
        """A sentence that says what has changed since that version, without quoting the text."""
        raise NotImplementedError

    def take(self, other: "Content", names: Iterable[str]) -> None:
        """Copy these fields from the other."""
        for name in names:
            setattr(self, name, getattr(other, name))

    def differs(self, other: "Content", names: Iterable[str]) -> bool:
        return any(getattr(self, name) != getattr(other, name) for name in names)
