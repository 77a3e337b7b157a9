import uuid
from typing import Any, ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models.indexes import age_index
from accounts.models.tenants import Tenant, TenantOwned, random_key
from audit.models import Event


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str | None, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email.lower() if email else None, **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, email: str, password: str | None = None) -> "User":
        return self.create_user(email, password, is_staff=True, is_superuser=True)


class User(AbstractBaseUser, PermissionsMixin):
    """A login, which has an email address; or the passwordless row of a person or an agent."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    email = models.EmailField(_("email address"), unique=True, null=True)  # noqa: DJ001
    is_active = models.BooleanField(default=True)
    is_staff = models.BooleanField(_("operator"), default=False)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.email or str(self.pk)


class Member(models.Model):
    """A person or an agent. It shares its id with the user row that holds its grants."""

    user = models.OneToOneField(
        User, models.CASCADE, primary_key=True, db_column="id", related_name="+"
    )
    tenant = models.ForeignKey(Tenant, models.CASCADE, db_index=False)
    salt = models.CharField(max_length=32, default=random_key, editable=False)
    created_at = models.DateTimeField(default=timezone.now)

    across_tenants: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True

    @property
    def as_user(self) -> User:
        """The user row, as django-guardian and django-simple-history want it, with no query."""
        return User(pk=self.pk)


class Person(Member):
    external_id = models.CharField(max_length=255, help_text="The tenant's own id for them.")
    key = models.CharField(max_length=64, help_text="The keyed hash that outlives an erasure.")
    name = models.CharField(max_length=100, blank=True)
    email = models.EmailField(blank=True, help_text="From single sign-on, for the review digest.")
    is_active = models.BooleanField(default=True)
    login = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="people")
    is_admin = models.BooleanField(default=False)
    is_compliance = models.BooleanField(default=False)

    class Meta:
        default_related_name = "people"
        verbose_name_plural = "people"
        constraints = [
            models.UniqueConstraint(fields=["tenant", "external_id"], name="person_id"),
            models.UniqueConstraint(fields=["key"], name="person_key"),
            models.UniqueConstraint(fields=["login", "tenant"], name="one_person_per_login"),
        ]

    def __str__(self) -> str:
        return self.name or self.external_id


class Agent(Member):
    class Recall(models.TextChoices):
        RELEVANT = "relevant", _("The facts that fit each request")
        ALL = "all", _("Everything that fits its token budget")

    name = models.CharField(max_length=100)
    memory = models.BooleanField(default=False)
    tools = models.JSONField(default=dict, help_text="Each tool's fields that may become facts.")
    extracts = models.BooleanField(default=False, help_text="Facts are proposed from its turns.")
    recall = models.CharField(max_length=10, choices=Recall, default=Recall.RELEVANT)
    stopped_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_related_name = "agents"
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="agent_name")]

    def __str__(self) -> str:
        return self.name


class Note(TenantOwned):
    """A reason that someone typed for an event, kept apart so that it can be erased."""

    event = models.OneToOneField(Event, models.PROTECT, related_name="note")
    text = models.TextField()

    class Meta:
        default_related_name = "notes"
        indexes = [age_index("note_age")]
