from django.db import models

from accounts.models import Person


class Digest(models.Model):
    """When a reviewer or admin was last mailed about the queue, and whether they want to be."""

    person = models.OneToOneField(Person, models.CASCADE, primary_key=True, related_name="digest")
    sent_at = models.DateTimeField(null=True)
    is_wanted = models.BooleanField(default=True)
