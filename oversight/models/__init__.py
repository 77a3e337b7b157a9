"""What compliance staff and operators keep, one file per subject."""

from oversight.models.exports import Export, ExportFormat, ExportStatus, Mention
from oversight.models.imports import Import, ImportRow
from oversight.models.requests import PersonRequest, RequestKind, RequestOutcome, RequestStep
from oversight.models.webhooks import Webhook

__all__ = [
    "Export",
    "ExportFormat",
    "ExportStatus",
    "Import",
    "ImportRow",
    "Mention",
    "PersonRequest",
    "RequestKind",
    "RequestOutcome",
    "RequestStep",
    "Webhook",
]
