import json
import pkgutil
import re
from importlib import import_module

import pytest
from django.urls import URLResolver, get_resolver, reverse

from tests import routes
from tests.routes import EVERYONE
from tests.routes.scene import Scene

ROUTES = [
    route
    for module in pkgutil.iter_modules(routes.__path__)
    if not module.name.startswith("test_")
    for route in getattr(import_module(f"tests.routes.{module.name}"), "ROUTES", ())
]
# Libraries' own pages, whose entrances are tested with sign-in.
LIBRARIES = ("allauth.", "django.")
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def served(patterns, namespace=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            prefix = f"{namespace}{pattern.namespace}:" if pattern.namespace else namespace
            if prefix != "admin:":
                yield from served(pattern.url_patterns, prefix)
        elif not pattern.lookup_str.startswith(LIBRARIES):
            yield f"{namespace}{pattern.name}", getattr(pattern.callback, "view_class", None)


def test_every_route_is_in_the_table():
    listed = {(route.name, route.method) for route in ROUTES}
    names = {name for name, _ in listed}
    missing = []
    for name, view in served(get_resolver().url_patterns):
        methods = [m for m in ("GET", "POST", "PUT", "PATCH", "DELETE") if hasattr(view, m.lower())]
        missing += [(name, m) for m in methods if (name, m) not in listed]
        missing += [] if name in names else [name]
    assert missing == []


def call(client, route, path, body):
    if route.name.startswith(("api:", "mcp")):
        return client.generic(route.method, path, json.dumps(body), "application/json")
    return client.post(path, body) if route.method == "POST" else client.get(path)


def is_turned_away(response):
    to_sign_in = response.headers.get("Location", "").startswith(reverse("account_login"))
    return response.status_code in (401, 403, 404) or to_sign_in


def target(route, scene):
    return f"{reverse(route.name, args=route.args(scene))}?{route.query}", route.body(scene)


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: f"{route.method}-{route.name}")
def test_only_the_listed_roles_get_through(db, route):
    scene = Scene("ours")
    path, body = target(route, scene)
    for role in sorted(EVERYONE - route.allowed):
        assert is_turned_away(call(scene.caller(role), route, path, body)), role
    if UUID.search(path):
        other = Scene("theirs")
        for role in sorted(route.allowed):
            assert is_turned_away(call(other.caller(role), route, path, body)), f"outside {role}"
    for number, role in enumerate(sorted(route.allowed)):
        if number and route.method != "GET":
            scene = Scene(f"ours-{number}")
            path, body = target(route, scene)
        response = call(scene.caller(role), route, path, body)
        assert not is_turned_away(response), (role, response.status_code)
        assert response.status_code < 500
        assert response.status_code != 405
