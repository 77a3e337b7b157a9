from django.db import models


class SteadyClock(models.Model):
    """One row, for `retention.steady_now`: the time that upkeep goes by, and the next one."""

    steady = models.DateTimeField()
    on_trial = models.DateTimeField()
