from accounts.actions import sign_on
from oversight.actions import webhooks
from tests.routes import APP, EVERYONE, Route

ADMIN = {"admin"}


def webhook(scene):
    return [webhooks.add(scene.operator, "https://hooks.example/memory").webhook.pk]


def with_provider(scene):
    """It is only stored. No route listed here calls it."""
    sign_on.set_provider(
        scene.operator, issuer="https://id.example", user_claim="sub", client_id="memory"
    )
    return []


def slug_with_provider(scene):
    return [*with_provider(scene), scene.tenant.slug]


ROUTES = [
    Route("invitation", "GET", EVERYONE, lambda scene: [scene.admin_invitation]),
    Route("sso-choose", "GET", EVERYONE),
    Route("sso", "GET", EVERYONE, slug_with_provider),
    # No role is enough: only the browser that began a sign-in gets through.
    Route("sso-callback", "GET", set(), slug_with_provider, query="code=a&state=b"),
    Route("console:sign-on", "GET", ADMIN),
    Route("console:sign-on", "POST", ADMIN),
    Route("console:sign-on-remove", "POST", ADMIN, with_provider),
    Route("console:webhooks", "GET", ADMIN),
    Route("console:webhook-new", "POST", ADMIN),
    Route("console:webhook-retry", "POST", ADMIN, webhook),
    Route("console:webhook-remove", "GET", ADMIN, webhook),
    Route("console:webhook-remove", "POST", ADMIN, webhook),
    Route("api:events", "GET", APP),
    Route("api:webhooks", "GET", APP),
    Route("api:webhooks", "POST", APP),
    Route("api:webhook", "GET", APP, webhook),
    Route("api:webhook", "DELETE", APP, webhook),
    Route("api:webhook-retry", "POST", APP, webhook),
    Route("api:provider", "GET", APP, with_provider),
    Route("api:provider", "PUT", APP),
    Route("api:provider", "DELETE", APP, with_provider),
    Route("api:token-exchanges", "POST", {"agent_key"}),
    Route("api:tenants", "POST", set()),  # It takes an operator key, which is none of the roles.
]
