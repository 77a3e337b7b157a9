from accounts.models.branding import Branding
from accounts.models.credentials import Attempt, Credential, CredentialKind
from accounts.models.indexes import age_index, by_age
from accounts.models.legal_holds import Hold
from accounts.models.members import Agent, Note, Person, User
from accounts.models.oauth import OAuthToken
from accounts.models.operators import OperatorKey
from accounts.models.pauses import Pause
from accounts.models.scopes import PERSONAL, Grant, Role, Scope, ScopeKind
from accounts.models.sign_on import Provider, ProviderLogin
from accounts.models.tenants import Tenant, TenantOwned, random_key

__all__ = [
    "PERSONAL",
    "Agent",
    "Attempt",
    "Branding",
    "Credential",
    "CredentialKind",
    "Grant",
    "Hold",
    "Note",
    "OAuthToken",
    "OperatorKey",
    "Pause",
    "Person",
    "Provider",
    "ProviderLogin",
    "Role",
    "Scope",
    "ScopeKind",
    "Tenant",
    "TenantOwned",
    "User",
    "age_index",
    "by_age",
    "random_key",
]
