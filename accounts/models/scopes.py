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
        return self.kind in (ScopeKind.GROUP, ScopeKind.TENANT)

    @property
    def needs_second_person(self) -> bool:
        """Whether a write must be approved by someone other than its author."""
        return self.reaches_many and not self.allows_self_approval


class Grant(UserObjectPermissionBase):
    content_object = models.ForeignKey(Scope, models.CASCADE, related_name="grants")
