from django.urls import include, path

# Routes are tried in order, so the busiest come first.
RESOURCES = (
    *("recalls", "learning", "facts", "proposals", "conversations", "runs", "context"),
    *("agents", "scopes", "policy", "credentials", "exchanges", "pauses", "erasures", "events"),
    *("people", "consents", "requests", "holds", "history"),
    *("webhooks", "provider", "tenants", "docs"),
)

app_name = "api"
urlpatterns = [path("", include(f"memoryadmin.api.{resource}")) for resource in RESOURCES]
