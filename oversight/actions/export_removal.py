"""Removing exports from the server: by age, or because an erasure reaches them."""

from django.conf import settings
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone

from audit.vocabulary import Action
from facts import signals
from facts.models import Erasure
from oversight.models import Export, ExportStatus, Mention

# The erasures that take a name away. An export without text holds nothing else that can be erased.
_OF_NAMES = (Action.PERSON_ERASED, Action.SCOPE_ERASED)


def tidy() -> None:
    """Remove expired files, and those that the database has forgotten, as after a restore."""
    # Listed before the rows are read, so that an export begun meanwhile is not taken for a stray.
    files = set(settings.EXPORT_DIR.glob("*.zip"))
    ready = Export.across_tenants.filter(status=ExportStatus.READY)
    drop(ready.filter(expires_at__lte=timezone.now()), ExportStatus.EXPIRED)
    lost = [export.pk for export in ready if not export.path.exists()]
    drop(ready.filter(pk__in=lost), ExportStatus.REMOVED)
    for stray in files - {e.path for e in Export.across_tenants.filter(status__in=Export.KEPT)}:
        stray.unlink(missing_ok=True)


def drop(which: QuerySet[Export], status: ExportStatus) -> int:
    """The files go at once, not at the commit: an export is easier to remake than to take back."""
    dropped = list(which.filter(status__in=Export.KEPT))
    for export in dropped:
        export.path.unlink(missing_ok=True)
        export.mentions.all().delete()
        Export.across_tenants.filter(pk=export.pk).update(status=status)
    return len(dropped)


@receiver(signals.erasing)
def _join_erasure(erasure: Erasure, preview: bool, **signal: object) -> dict[str, int]:
    assert erasure.tenant is not None
    touched = erasure.tenant.exports.filter(status__in=Export.KEPT)
    if erasure.action != Action.TENANT_ERASED:
        named = Mention.objects.filter(named__in=erasure.reach["people"] + erasure.reach["scopes"])
        touched = touched.filter(pk__in=named.values("export"))
        if erasure.action not in _OF_NAMES:
            touched = touched.filter(with_text=True)
    return {"exports": touched.count() if preview else drop(touched, ExportStatus.ERASED)}
