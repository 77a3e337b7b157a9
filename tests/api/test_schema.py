import json
from datetime import timedelta

import pytest
import schemathesis
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.test import Client
from django.utils import timezone
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from memoryadmin.api.schema import CONDITIONAL, REPEATABLE
from tests.conversations.endpoint import Endpoint
from tests.routes.scene import Scene
from tests.world import ok

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
    checks.negative_data_rejection,
]
EXAMPLES = 6


@pytest.fixture(scope="module")
def document():
    return ok(Client().get("/api/v1/schema"))


def operations(document):
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield method.upper(), path.removeprefix("/api/v1/"), operation


def test_the_schema_is_valid_and_generated_without_warnings(tmp_path):
    file = tmp_path / "schema.json"
    options = ["--validate", "--fail-on-warn", "--format", "openapi-json", "--file", file]
    call_command("spectacular", *options)
    ids = [operation["operationId"] for *_, operation in operations(json.loads(file.read_text()))]
    assert len(set(ids)) == len(ids)


def test_it_gives_credentials_filters_headers_and_closed_bodies(document):
    facts = document["paths"]["/api/v1/facts"]
    assert facts["post"]["security"] == [{"userToken": []}, {"agentKey": []}]
    assert document["paths"]["/api/v1/tokens"]["post"]["security"] == [{"appKey": []}]
    names = {method: {p["name"] for p in facts[method]["parameters"]} for method in facts}
    assert names["get"] == {"cursor", "limit", "scope", "subject", "topic", "type"}
    assert names["post"] == {"Idempotency-Key", "If-Match"}
    for name, shape in document["components"]["schemas"].items():
        assert not name.endswith("Request") or shape["additionalProperties"] is False, name


def test_the_routes_that_it_singles_out_exist(document):
    served = {(method, route) for method, route, _ in operations(document)}
    named = {(method, route) for method, routes in CONDITIONAL.items() for route in routes}
    assert named | {("POST", route) for route in REPEATABLE} <= served


def real_names(scene):
    """Something that exists under each route, so that successes are checked too."""
    ok(scene.ana.post("/conversations/c/turns", {"role": "user", "text": "Hello"}))
    ok(scene.ana.post("/runs/r/steps", {"kind": "note", "text": "Hello"}))
    until = (timezone.now() + timedelta(days=1)).isoformat()
    pause = ok(scene.app.post("/pauses", {"user": "ben", "mode": "private", "until": until}))
    scene.person("zoe")
    return {
        "facts": scene.fact,
        "procedures": scene.procedure,
        "proposals": scene.shared_proposal,
        "recalls": ok(scene.ana.post("/recall", {"all": True}))["id"],
        "erasures": ok(scene.app.post("/erasures", {"user": "zoe"}))["id"],
        "credentials": scene.token("ben").actor.credential.pk,
        "pauses": pause["id"],
        "requests": ok(scene.app.post("/requests", {"user": "ben", "kind": "access"}))["id"],
        "exports": ok(scene.compliance_key().post("/exports", {"reason": "Audit"}))["id"],
        "conversations": "c",
        "runs": "r",
        "agents": "helper",
        "scopes": scene.team.name,
    }


def fuzz(operation, mode, send):
    @seed(1)
    @settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(case=operation.as_strategy(generation_mode=mode))
    def each(case):
        send(case)

    each()


@pytest.mark.parametrize("scheme", ["appKey", "userToken", "complianceKey"])
def test_schemathesis_finds_no_mismatch_and_no_server_error(transactional_db, document, scheme):
    scene = Scene("acme")
    names, application = real_names(scene), get_wsgi_application()
    callers = {"appKey": scene.app, "userToken": scene.ana, "complianceKey": scene.compliance_key()}
    headers = {"Authorization": f"Bearer {callers[scheme].secret}"}
    schema = schemathesis.openapi.from_dict(document)
    schema.app = application
    faults, succeeded = {}, set()

    def send(case):
        if isinstance(case.body, dict):  # The server calls these, so none is left to chance.
            for field in case.body.keys() & {"url", "issuer"}:
                if isinstance(case.body[field], str) and case.body[field]:
                    case.body[field] = ours.url
        real = names.get(case.path.split("/")[3])
        if case.meta.generation.mode.is_positive and case.operation.label not in succeeded:
            if real and case.path_parameters:
                case.path_parameters = dict.fromkeys(case.path_parameters, str(real))
            if isinstance(case.body, dict):
                known = {"user": "rita", "agent": "helper"}
                case.body |= {field: known[field] for field in known.keys() & case.body}
            if case.operation.label == "POST /api/v1/holds":  # It takes one subject of three.
                case.body = {"user": "rita", "reason": "Audit"}
        response = case.call(headers=headers)
        if response.status_code < 300:
            succeeded.add(case.operation.label)
        try:
            case.validate_response(response, checks=CHECKS)
        except schemathesis.errors.FailureGroup as failures:
            faults.setdefault(case.operation.label, f"{failures.exceptions} {failures.message}")

    wanted = [found for found in operations(document) if {scheme: []} in found[2]["security"]]
    with Endpoint() as ours:
        for method, route, _ in sorted(wanted, key=lambda found: found[0] == "DELETE"):
            for mode in GenerationMode:
                fuzz(schema[f"/api/v1/{route}"][method], mode, send)
    assert not faults, "\n\n".join(f"{label}: {fault}" for label, fault in faults.items())
    assert len(succeeded) > len(wanted) * 0.6


def test_the_docs_page_calls_the_api_with_no_outside_asset(acme, live_server, page):
    trouble = []

    def ours_only(route):
        if route.request.url.startswith(f"{live_server.url}/"):
            return route.continue_()
        trouble.append(route.request.url)
        return route.abort()

    page.route("**", ours_only)
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.goto(f"{live_server.url}/api/v1/docs")
    page.get_by_role("button", name="Authorize", exact=True).click()
    form = page.locator(".auth-container", has_text="appKey")
    form.get_by_role("textbox").fill(acme.app.secret)
    form.get_by_role("button", name="Apply credentials").click()
    form.get_by_role("button", name="Close").click()
    page.get_by_text("Read the policy").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    page.locator(".live-responses-table", has_text="blocked_terms").wait_for()
    assert trouble == []
