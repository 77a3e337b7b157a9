from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import TenantOwned
from accounts.outbound import MAX_URL, Failure


class Webhook(TenantOwned):
    """An endpoint that follows the tenant's chain. The chain is its queue, so nothing is lost."""

    url = models.CharField(max_length=MAX_URL)
    encrypted_secret = models.TextField()
    actions = models.JSONField()
    position = models.PositiveBigIntegerField(help_text="The last event that it is done with.")
    due_at = models.DateTimeField(default=timezone.now, db_index=True)
    delivered_at = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(default=0, help_text="Since the last delivery.")
    failure = models.CharField(max_length=20, blank=True, help_text="A status, or a `Failure`.")

    class Meta:
        default_related_name = "webhooks"

    @property
    def trouble(self) -> str:
        if self.failure.isdigit():
            return _("The endpoint answered %(status)s.") % {"status": self.failure}
        return str(Failure(self.failure).label) if self.failure else ""
