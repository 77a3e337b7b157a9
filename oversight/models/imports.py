import json
from datetime import datetime, timedelta
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from accounts import encryption
from accounts.models import TenantOwned


class ImportFormat(models.TextChoices):
    DOWNLOAD = "download", _("A person's download")
    CSV = "csv", _("CSV")
    JSON = "json", _("JSON")
    XLSX = "xlsx", _("Excel workbook")
    LIST = "list", _("List")
    RULES = "rules", _("Rules file")
    MEM0 = "mem0", _("mem0 export")
    OPENMEMORY = "openmemory", _("OpenMemory export")
    GRAPHITI = "graphiti", _("Graphiti facts")
    MCP = "mcp", _("MCP memory server's graph")
    CLAUDE = "claude", _("Claude's memory")


class ImportStatus(models.TextChoices):
    UPLOADING = "uploading", _("Uploading")
    CHECKING = "checking", _("Checking")
    READY = "ready", _("Ready to import")
    RUNNING = "running", _("Importing")
    DONE = "done", _("Finished")
    CANCELLED = "cancelled", _("Cancelled")


class RowKind(models.IntegerChoices):
    """In the order of writing: a pause holds before anything arrives, and turns precede facts."""

    PAUSE = 1, _("Pause")
    NAME = 2, _("Name")
    CONVERSATION = 3, _("Conversation")
    RUN = 4, _("Run trace")
    FACT = 5, _("Fact")  # A row of any file but a download.
    PERSONAL_FACT = 6, _("Personal fact")
    SHARED_FACT = 7, _("Shared fact")
    PROPOSAL = 8, _("Proposal")


class RowResult(models.TextChoices):
    WAITING = "waiting", _("Ready")
    STORED = "stored", _("Stored")
    UPDATED = "updated", _("Updated")
    UNCHANGED = "unchanged", _("Unchanged")
    HELD = "held", _("Held")
    REFUSED = "refused", _("Refused")
    INVALID = "invalid", _("Unreadable")
    SKIPPED = "skipped", _("Skipped")


class Import(TenantOwned):
    """One file's journey. Neither the file nor its name is kept."""

    PREVIEW_LIFE = timedelta(hours=24)

    format = models.CharField(max_length=10, choices=ImportFormat)
    columns = models.JSONField(default=list, help_text="The file's columns that were read.")
    # These two are the file's own words, so they are kept only during the preview.
    ignored_columns = models.JSONField(default=list)
    possible_owners = models.JSONField(
        default=list, help_text="Ignored columns that may name people other than the one given."
    )
    status = models.CharField(max_length=10, choices=ImportStatus, default=ImportStatus.CHECKING)
    due_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        default_related_name = "imports"

    @property
    def is_busy(self) -> bool:
        return self.status in (ImportStatus.UPLOADING, ImportStatus.CHECKING, ImportStatus.RUNNING)

    def leave_preview(self, status: ImportStatus, due_at: datetime | None) -> None:
        self.status, self.due_at = status, due_at
        self.ignored_columns, self.possible_owners = [], []
        self.save()


class ImportRow(TenantOwned):
    """A row's content is encrypted while it waits. Once it is settled, only codes remain."""

    EMPTIED = {"encrypted_content": "", "person_key": "", "scope_id": None, "is_checked": True}

    batch = models.ForeignKey(Import, models.CASCADE, related_name="rows", db_index=False)
    number = models.PositiveIntegerField()
    part = models.PositiveSmallIntegerField(default=0, help_text="From 1, if the row was split.")
    kind = models.PositiveSmallIntegerField(choices=RowKind, default=RowKind.FACT)
    encrypted_content = models.TextField(blank=True)
    person_key = models.CharField(max_length=64, blank=True)
    scope_id = models.UUIDField(null=True, help_text="The shared scope that it is bound for.")
    is_checked = models.BooleanField(default=False)
    result = models.CharField(max_length=10, choices=RowResult, default=RowResult.WAITING)
    reasons = models.JSONField(default=list)
    target = models.UUIDField(null=True, help_text="The fact or pause that it became.")

    class Meta:
        default_related_name = "import_rows"
        indexes = [
            models.Index(
                fields=["tenant", "person_key"],
                condition=models.Q(result="waiting"),
                name="import_row_waiting",
            ),
            models.Index(
                fields=["batch", "is_checked", "kind", "number", "part"],
                condition=models.Q(result="waiting"),
                name="import_row_next",
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["batch", "number", "part"], name="import_row_number"),
            models.CheckConstraint(
                condition=models.Q(result="waiting")
                | models.Q(encrypted_content="", person_key=""),
                name="settled_row_has_no_content",
            ),
        ]

    @property
    def content(self) -> dict[str, Any]:
        return json.loads(encryption.decrypt(self.encrypted_content))
