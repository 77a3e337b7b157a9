"""Finding a tenant's OpenID provider."""

from django.utils.translation import gettext as _

from accounts.actor import Actor
from accounts.errors import NotFound
from accounts.models import Provider
from audit import recovery


def configured(actor: Actor) -> Provider | None:
    actor.require_admin()
    return actor.tenant.providers.first()


def offered_by(slug: str) -> Provider | None:
    """For someone who has yet to sign in."""
    providers = Provider.across_tenants.select_related("tenant__chain")
    provider = providers.filter(tenant__slug=slug).first()
    if provider and recovery.catch_up(provider.tenant.chain):
        return offered_by(slug)
    return provider


def required(provider: Provider | None) -> Provider:
    if provider is None:
        raise NotFound(_("Single sign-on is not set up."))
    return provider
