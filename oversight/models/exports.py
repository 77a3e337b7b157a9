from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Person, TenantOwned


class ExportFormat(models.TextChoices):
    CSV = "csv", _("CSV")
    JSON_LINES = "jsonl", _("JSON Lines")


class ExportStatus(models.TextChoices):
    WAITING = "waiting", _("Waiting")
    WRITING = "writing", _("Being made")
    READY = "ready", _("Ready")
    EXPIRED = "expired", _("Expired")
    ERASED = "erased", _("Removed by an erasure")
    REMOVED = "removed", _("Removed")
    FAILED = "failed", _("Failed")


class Export(TenantOwned):
    """A file of a tenant's history, as its chain stood when the file was asked for."""

    LIFE = timedelta(days=7)
    UNFINISHED = (ExportStatus.WAITING, ExportStatus.WRITING)
    KEPT = (*UNFINISHED, ExportStatus.READY)

    requester = models.ForeignKey(Person, models.SET_NULL, null=True)
    via = models.CharField(max_length=20)
    format = models.CharField(max_length=5, choices=ExportFormat)
    filters = models.JSONField(default=dict, help_text="Our own ids, codes and times.")
    with_text = models.BooleanField(default=False)
    chain_length = models.PositiveBigIntegerField()
    chain_head = models.CharField(max_length=64)

    status = models.CharField(max_length=10, choices=ExportStatus, default=ExportStatus.WAITING)
    attempt = models.PositiveSmallIntegerField(default=0, help_text="Only the latest may write.")
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(null=True)
    size = models.PositiveBigIntegerField(null=True)
    expires_at = models.DateTimeField(null=True)

    class Meta:
        default_related_name = "exports"
        indexes = [models.Index(fields=["status"], name="export_status")]

    @property
    def path(self) -> Path:
        return Path(settings.EXPORT_DIR) / f"{self.pk}.zip"

    @property
    def filename(self) -> str:
        return f"{self.tenant.slug}-history-{self.created_at:%Y%m%d-%H%M%S}-{self.format}.zip"

    @property
    def current_status(self) -> ExportStatus:
        """Expiry applies when an export is read, whether or not upkeep has run."""
        is_over = self.expires_at is not None and self.expires_at <= timezone.now()
        if self.status == ExportStatus.READY and is_over:
            return ExportStatus.EXPIRED
        return ExportStatus(self.status)

    @property
    def is_ready(self) -> bool:
        return self.current_status == ExportStatus.READY

    @property
    def is_unfinished(self) -> bool:
        return self.status in self.UNFINISHED


class Mention(models.Model):
    """A person or scope that an export speaks of, so that an erasure can find the export."""

    export = models.ForeignKey(Export, models.CASCADE, related_name="mentions", db_index=False)
    named = models.UUIDField(db_index=True)
    was_read = models.BooleanField(default=False, help_text="The person was told of the export.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["export", "named"], name="one_mention")]
