from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """A form that was sent, and the reply to give if it is sent again. See `once`."""

    key = models.CharField(max_length=64, primary_key=True)
    reply = models.TextField(blank=True, help_text="Encrypted. Empty while the form is at work.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
