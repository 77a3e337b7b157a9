from django.db import models

from accounts.models.tenants import TenantOwned


class Hold(TenantOwned):
    """A legal hold on a person or a scope. Its reason is the note on the event that placed it.

    It names a person by keyed hash, so that it outlives their erasure.
    """

    person_key = models.CharField(max_length=64, blank=True, db_index=True)
    scope_id = models.UUIDField(null=True, db_index=True)
    released_at = models.DateTimeField(null=True)

    class Meta:
        default_related_name = "holds"
        indexes = [
            models.Index(fields=["tenant"], condition=models.Q(released_at=None), name="open_holds")
        ]
        constraints = [
            models.CheckConstraint(
                name="hold_subject",
                condition=models.Q(person_key="", scope_id__isnull=False)
                | (~models.Q(person_key="") & models.Q(scope_id=None)),
            )
        ]
