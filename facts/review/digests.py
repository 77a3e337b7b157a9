"""Keeping each person's digest to one a day, however many workers try to send it."""

from collections.abc import Callable
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from accounts.actor import Actor
from facts.models import Digest

INTERVAL = timedelta(days=1)


def set_wanted(actor: Actor, is_wanted: bool) -> None:
    Digest.objects.update_or_create(
        person=actor.require_person(), defaults={"is_wanted": is_wanted}
    )


def send_if_due(actor: Actor, send: Callable[[], bool]) -> bool:
    """Call `send` unless the person had a digest within a day. If it sends none, one stays due."""
    now = timezone.now()
    digest, _ = Digest.objects.get_or_create(person=actor.require_person())
    row = Digest.objects.filter(pk=digest.pk)
    due = Q(sent_at=None) | Q(sent_at__lte=now - INTERVAL)
    if not row.filter(due, is_wanted=True).update(sent_at=now):
        return False
    sent = False
    try:
        sent = send()
    finally:
        if not sent:
            row.update(sent_at=digest.sent_at)
    return sent
