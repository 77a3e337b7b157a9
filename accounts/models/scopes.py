from django.db import models
from django.utils.translation import gettext_lazy as _
from guardian.models import UserObjectPermissionBase

from accounts.models.members import Agent, Person
from accounts.models.tenants import TenantOwned

PERSONAL = "personal"


class ScopeKind(models.TextChoices):
    PERSONAL = "personal", _("Personal")
    PROJECT = "project", _("Project")
    GROUP = "group", _("Group")
    TENANT = "tenant", _("Everyone")


class Role(models.TextChoices):
    """Each role includes those before it."""

    READER = "reader", _("Reader")
    WRITER = "writer", _("Writer")
    REVIEWER = "reviewer", _("Reviewer")
    MANAGER = "manager", _("Manager")

    @property
    def permission(self) -> str:
        return PERMISSIONS[list(Role).index(self)]

    @property
    def permissions(self) -> tuple[str, ...]:
        return PERMISSIONS[: list(Role).index(self) + 1]


PERMISSIONS = ("read_scope", "write_scope", "review_scope", "manage_scope")
_WIDE_KINDS = (ScopeKind.GROUP, ScopeKind.TENANT)
_SECOND_PERSON: dict[str, tuple[object, ...]] = {
    "kind": _WIDE_KINDS,
    "allows_self_approval": (False,),
}


class Scope(TenantOwned):
    kind = models.CharField(max_length=10, choices=ScopeKind)
    name = models.CharField(max_length=100)
    person = models.ForeignKey(Person, models.CASCADE, null=True, db_index=False)
    agent = models.ForeignKey(Agent, models.CASCADE, null=True)
    trusts_agents = models.BooleanField(default=False)
    allows_self_approval = models.BooleanField(default=False)

    class Meta:
        default_related_name = "scopes"
        permissions = [(name, f"Can {name.replace('_', ' ')}") for name in PERMISSIONS]
        indexes = [models.Index(fields=["tenant", "kind"])]
        constraints = [
            models.UniqueConstraint(fields=["person", "agent"], name="one_personal_scope"),
            models.UniqueConstraint(
                fields=["tenant", "name"], condition=models.Q(person=None), name="scope_name"
            ),
            models.CheckConstraint(
                name="scope_owner",
                condition=models.Q(kind="personal", person__isnull=False, agent__isnull=False)
                | (~models.Q(kind="personal") & models.Q(person=None, agent=None)),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_personal(self) -> bool:
        return self.kind == ScopeKind.PERSONAL

    @property
    def reaches_many(self) -> bool:
        return self.kind in _WIDE_KINDS

    @property
    def needs_second_person(self) -> bool:
        """Whether a write must be approved by someone other than its author."""
        return all(getattr(self, name) in values for name, values in _SECOND_PERSON.items())

    @staticmethod
    def needing_second_person() -> models.Q:
        """`needs_second_person`, as a filter on rows that have a `scope`."""
        return models.Q(**{f"scope__{name}__in": values for name, values in _SECOND_PERSON.items()})


class Grant(UserObjectPermissionBase):
    content_object = models.ForeignKey(Scope, models.CASCADE, related_name="grants")
