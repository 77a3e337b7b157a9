from django.urls import include, path

RESOURCES = (
    *("facts", "recalls", "proposals", "conversations", "runs", "context"),
    *("agents", "scopes", "policy", "credentials", "exchanges", "pauses", "erasures", "events"),
    *("webhooks", "provider", "tenants", "docs"),
)

app_name = "api"
urlpatterns = [path("", include(f"memoryadmin.api.{resource}")) for resource in RESOURCES]
