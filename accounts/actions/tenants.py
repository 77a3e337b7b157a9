from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actions import credentials, people
from accounts.actor import Actor
from accounts.errors import Invalid
from accounts.models import Tenant
from accounts.policy import CEILINGS, Policy
from audit import chain
from audit.models import Chain
from audit.vocabulary import Action
from jobs.sending import wake
from sentences.concerns import SENSITIVE
from sentences.normalise import fold


@dataclass(frozen=True)
class NewTenant:
    tenant: Tenant
    app_key: str
    admin_invitation: str


@transaction.atomic
def create_tenant(slug: str, name: str = "") -> NewTenant:
    tenant = Tenant(chain=Chain.objects.create(pk=uuid4()), slug=slug, name=name or slug)
    _save(tenant)
    actor = Actor.operator(tenant)
    with chain.writing(actor):
        chain.record(actor, Action.TENANT_CREATED, target=tenant.pk)
        admin = people.new_admin(actor)
        key = credentials.issue_app_key(actor, name=_("First key"))
        return NewTenant(tenant, key.secret, credentials.invite(actor, admin).secret)


def describe_tenant(actor: Actor, *, name: str, app_url: str) -> None:
    actor.require_admin()
    with chain.writing(actor):
        actor.tenant.refresh_from_db()
        actor.tenant.name, actor.tenant.app_url = name, app_url
        _save(actor.tenant)
        chain.record(actor, Action.TENANT_CHANGED, target=actor.tenant.pk)


def request_rescan(tenant: Tenant, *, needs_model: bool) -> None:
    """Have the stored facts checked against today's policy, in the background."""
    row, tenant.rescan_due_at = Tenant.objects.filter(pk=tenant.pk), timezone.now()
    needs_model |= row.filter(rescan_due_at__isnull=False, rescan_skips_model=False).exists()
    row.update(rescan_due_at=tenant.rescan_due_at, rescan_skips_model=not needs_model)
    wake("facts.tasks.rescan_facts")


def set_policy(actor: Actor, **changes: Any) -> Policy:
    """Change the named settings. If that tightens the policy, a rescan falls due."""
    actor.require_admin()
    tenant = actor.tenant
    with chain.writing(actor):
        tenant.refresh_from_db()
        old = tenant.policy
        new = Policy(**tenant.policy_settings | changes)
        _require_sound(new)
        if changed := [name for name in changes if getattr(new, name) != getattr(old, name)]:
            tenant.policy_settings |= changes
            tenant.save(update_fields=["policy_settings"])
            if new.is_tighter_than(old):
                request_rescan(tenant, needs_model=new.is_stricter_on_categories_than(old))
            chain.record(
                actor,
                Action.POLICY_CHANGED,
                changed=changed,
                allowed_categories=new.allowed_categories,
                consent_categories=new.consent_categories,
                values={name: changes[name] for name in changed if isinstance(changes[name], int)},
                # Terms and tools are text, which the chain cannot hold.
                previous_values={
                    name: getattr(old, name)
                    for name in changed
                    if name not in ("blocked_terms", "tools")
                },
            )
        return new


def _require_sound(policy: Policy) -> None:
    for field in ("allowed_categories", "consent_categories"):
        if not set(getattr(policy, field)) <= SENSITIVE:
            names = ", ".join(sorted(SENSITIVE))
            raise Invalid(field, _("Choose among: %(names)s.") % {"names": names})
    if both := sorted(set(policy.allowed_categories) & set(policy.consent_categories)):
        message = _("A category is allowed or needs consent, not both: %(names)s.")
        raise Invalid("consent_categories", message % {"names": ", ".join(both)})
    if not all(fold(term).strip() for term in policy.blocked_terms):
        raise Invalid("blocked_terms", _("A blocked term cannot be empty."))
    for name, ceiling in CEILINGS.items():
        if not 1 <= getattr(policy, name) <= ceiling:
            raise Invalid(name, _("Choose a number from 1 to %(most)d.") % {"most": ceiling})


def _save(tenant: Tenant) -> None:
    try:
        tenant.full_clean()
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Invalid(field, messages[0]) from None
    tenant.save()
