from django.db import models

from accounts.models import Person, TenantOwned
from facts.categories import NAMES
from facts.models.facts import Fact


class Consent(TenantOwned):
    """A person's agreement that one fact in a sensitive category be kept. It goes with the fact."""

    person = models.ForeignKey(Person, models.CASCADE)
    fact = models.ForeignKey(Fact, models.CASCADE, db_index=False)
    category = models.CharField(max_length=20, choices={str(c): name for c, name in NAMES.items()})
    via = models.CharField(
        max_length=20, choices=[(door, door) for door in ("portal", "review", "app")]
    )

    class Meta:
        default_related_name = "consents"
        constraints = [models.UniqueConstraint(fields=["fact", "category"], name="one_consent")]
