"""Applying journalled revocations and pauses to a database that has lost them."""

from uuid import UUID

from accounts.access import scopes as scope_access
from accounts.actions import agents, credentials, oauth, pauses, people, scopes
from accounts.actor import Actor
from accounts.models import Agent, Credential, OAuthToken, Pause, Person, Role, Scope, Tenant
from audit.journal import Entry, replays
from audit.vocabulary import Action


@replays(Action.CREDENTIAL_REVOKED)
def _revoke(tenant_id: UUID, entry: Entry) -> None:
    for credential in Credential.across_tenants.filter(pk=entry["credential"]):
        credentials.revoke(Actor.system(credential.tenant), credential.pk)


@replays(oauth.TOKEN_USED)
def _disconnect(tenant_id: UUID, entry: Entry) -> None:
    """The app's newer tokens are lost, and whoever has this old one must not take its place."""
    for token in OAuthToken.across_tenants.filter(pk=entry["token"], used_at=None):
        credentials.revoke(Actor.system(token.tenant), token.credential_id, reason="restored")


@replays(Action.PERSON_DEACTIVATED, Action.PERSON_REACTIVATED, Action.PERSON_CHANGED)
def _change_person(tenant_id: UUID, entry: Entry) -> None:
    for person in Person.across_tenants.filter(pk=entry["person"]):
        actor = Actor.system(person.tenant)
        match entry["action"]:
            case Action.PERSON_DEACTIVATED:
                people.deactivate(actor, person)
            case Action.PERSON_REACTIVATED:
                people.reactivate(actor, person)
            case _:
                admin = person.is_admin and entry["admin"]
                compliance = person.is_compliance and entry["compliance"]
                people.set_staff_roles(actor, person, admin=admin, compliance=compliance)


@replays(Action.AGENT_STOPPED, Action.AGENT_RESTARTED, Action.AGENT_CHANGED)
def _change_agent(tenant_id: UUID, entry: Entry) -> None:
    for agent in Agent.across_tenants.filter(pk=entry["agent"]):
        actor = Actor.system(agent.tenant)
        match entry["action"]:
            case Action.AGENT_STOPPED:
                agents.stop_agent(actor, agent)
            case Action.AGENT_RESTARTED:
                agents.restart_agent(actor, agent)
            case _:
                agents.put_agent(actor, agent.name, memory=False)


@replays(Action.GRANT_CHANGED)
def _lower_role(tenant_id: UUID, entry: Entry) -> None:
    holder_id = UUID(entry["holder"])
    role = Role(entry["role"]) if entry["role"] else None
    for scope in Scope.across_tenants.filter(pk=entry["scope"]):
        held = scope_access.roles(scope, [holder_id]).get(holder_id)
        if held and (role is None or role.permission in held.permissions):
            tenant = scope.tenant
            holder = tenant.people.filter(pk=holder_id).first() or tenant.agents.get(pk=holder_id)
            scopes.set_role(Actor.system(tenant), scope, holder, role)


@replays(Action.PAUSE_STARTED)
def _pause(tenant_id: UUID, entry: Entry) -> None:
    for tenant in Tenant.objects.filter(pk=tenant_id):
        pause = Pause(tenant=tenant, **entry["pause"])
        if not tenant.agents.filter(pk=pause.agent_id).exists():
            pause.agent = None  # Its agent may come back under a new id, so it covers them all.
        pause.save()
        pause.refresh_from_db()
        pauses.begin(Actor.system(tenant), pause)


@replays(Action.PAUSE_ENDED)
def _resume(tenant_id: UUID, entry: Entry) -> None:
    for pause in Pause.across_tenants.filter(Pause.standing(), pk=entry["pause"]):
        pauses.resume(Actor.system(pause.tenant), pause.pk)
