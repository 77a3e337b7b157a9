from django.db import models


class SteadyClock(models.Model):
    """One row, holding a time that the server's clock has shown and then stood by."""

    steady = models.DateTimeField()
    on_trial = models.DateTimeField()
