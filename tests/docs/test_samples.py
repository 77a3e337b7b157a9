import shutil
import sys
from pathlib import Path
from uuid import uuid4

import pytest
from memoryadmin_client import App

from tests.docs.model import FACT, SAID, ScriptedModel
from tests.docs.samples import ROOT, Page, on_path, page, run
from tests.servers import needs

GUIDES = (
    *("quickstart", "concepts", "gate", "learning", "api", "client", "mcp", "frameworks"),
    *("conversations", "webhooks", "privacy-api", "portal", "erasure", "evaluate"),
)
PAGES = ["README.md", "client/README.md", *(f"docs/{name}.md" for name in GUIDES)]
# These pages assume its agent. Any other must work in a new tenant.
AFTER_THE_QUICK_START = ("docs/api.md", "docs/mcp.md", "docs/privacy-api.md")
EXAMPLES = sorted((ROOT / "client/examples").glob("*.py"))


@pytest.fixture(scope="module")
def operator(server):
    with server.api(server.run("operatorkey", "create").stdout.split()[-1]) as api:
        yield api


@pytest.fixture
def key(operator):
    return operator.post("/tenants", json={"slug": f"t-{uuid4().hex[:8]}"}).json()["app_key"]


@pytest.fixture
def app(server, key):
    with App(server.url, key) as connected:
        connected.put_agent("helper", memory=True)
        yield connected


@pytest.fixture
def compliance_key(request, server, key):
    """Only its page needs one. Staff would make it in a browser."""
    if "privacy-api" not in request.node.name:
        return ""
    made = f"""
from accounts.access.identity import authenticate
from accounts.actions import credentials, people
from accounts.actor import Actor
app = authenticate({key!r})
cleo = people.mention(app, "cleo")
people.set_staff_roles(app, cleo, admin=False, compliance=True)
print(credentials.issue_compliance_key(Actor(app.tenant, "compliance", cleo)).secret)
"""
    return server.run("shell", "-c", made).stdout.split()[-1]


@pytest.fixture
def environment(server, key, compliance_key):
    with ScriptedModel() as model:
        yield on_path(server.environment, Path(sys.executable).parent) | {
            "MEMORYADMIN_URL": server.url,
            "MEMORYADMIN_APP_KEY": key,
            "MEMORYADMIN_COMPLIANCE_KEY": compliance_key,
            "MODEL": "scripted",
            "OPENAI_API_KEY": "unused",
            "OPENAI_BASE_URL": model.url,
            "OPENAI_API_BASE": model.url,
            "OPENAI_AGENTS_DISABLE_TRACING": "1",
            "LANGSMITH_TRACING": "false",
            "LANGSMITH_TRACING_V2": "false",
        }


@pytest.mark.parametrize("name", PAGES)
def test_a_pages_samples_run_and_print_what_it_says(name, server, environment, tmp_path, request):
    needs(shutil.which("curl") and shutil.which("jq"), "curl or jq is not installed")
    if name in AFTER_THE_QUICK_START:
        request.getfixturevalue("app")
    found = page(name)
    assert found.code("sh") or found.code("python")
    found.run(server.url, environment, tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nfalse\n```",
        "```python\n1 / 0\n```",
        "```python\nprint(12)\n```\n<!-- prints -->\n```text\n1\n```",
    ],
)
def test_a_wrong_sample_fails(text, tmp_path):
    with pytest.raises(AssertionError):
        Page(text).run("", on_path({}, Path(sys.executable).parent), tmp_path)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_learns_a_preference_and_recalls_it(example, app, environment):
    typed = f"Good morning\n{SAID}\nWhich language should you reply in?\n"
    replies = run([sys.executable, example], env=environment, input=typed).splitlines()
    assert (replies[0], replies[-1]) == ("Hello.", "Hola.")
    kept = app.memory("ana", "helper").facts()
    assert [(fact.text, fact.evidence) for fact in kept] == [(FACT, "checked")]
