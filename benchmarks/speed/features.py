"""What is timed. Each row prepares one use of a feature in a store, and returns it.

Every page and REST route that can be read is found in the tests' table of routes.
"""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

import httpx
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from django.utils import timezone
from memoryadmin_client import Memory

from benchmarks.speed.sample import QUERIES, TEXTS
from benchmarks.speed.store import Store
from conversations.resends import MAX_MESSAGES
from memoryadmin.api.scopes import MAX_MEMBER_CHANGES, MAX_MEMBERS
from memoryadmin.api.serializers.messages import MAX_TURN
from memoryadmin.api.serializers.recalls import MAX_QUERY
from memoryadmin.pages.shown import tickets
from tests.mcp_door.apps import App
from tests.routes.test_table import ROUTES, target
from tests.world import ok


@dataclass(frozen=True)
class Request:
    role: str
    method: str
    path: str
    body: Any = None

    @property
    def content(self) -> bytes:
        return json.dumps(self.body, ensure_ascii=False).encode()


Feature = Callable[[Store], Request | Callable[[], object]]

ASKED = "What can I cook for dinner tonight?"
CHINESE = "我住在北京，周末常去爬山，茶，书，猫，鱼，米，酒，花，雪，车，船，请推荐附近安静的餐厅"
DAYS = count(400)
HOBBIES = cycle(
    f"Collects {things}."
    for things in (
        *("fountain pens", "old maps", "vinyl records", "sea shells", "postage stamps", "fossils"),
        *("chess sets", "film posters", "teapots", "model trains", "comic books", "pocket watches"),
    )
)


def agent(path: str, body: Any, method: str = "POST") -> Request:
    return Request("user_token", method, f"/api/v1{path}", body)


def app(path: str, body: Any, method: str = "POST") -> Request:
    return Request("app_key", method, f"/api/v1{path}", body)


def form(role: str, route: str, *args: Any, **fields: Any) -> Request:
    return Request(role, "POST", reverse(route, args=args), fields)


def tool(name: str, **arguments: Any) -> Request:
    call = {"method": "tools/call", "params": {"name": name, "arguments": arguments}}
    return Request("user_token", "POST", "/mcp", {"jsonrpc": "2.0", "id": 1, **call})


def command(*words: Any) -> Callable[[], object]:
    return partial(call_command, *map(str, words), stdout=io.StringIO(), stderr=io.StringIO())


def client(store: Store) -> Memory:
    http = httpx.Client(transport=httpx.WSGITransport(get_wsgi_application()))
    return Memory("http://localhost", store.ana.secret, http=http)


def new_fact() -> dict[str, Any]:
    return {"text": next(HOBBIES), "origin": "stated", "source": {"run": "r"}}


def own_facts(store: Store, how_many: int = 1) -> list[Any]:
    return store.add_facts([store.original.scope], how_many)


def exchange(store: Store, *contents: str) -> Request:
    roles = cycle(("user", "assistant"))
    messages = [{"role": next(roles), "content": content} for content in contents]
    return agent("/learn", {"conversation": store.name(), "messages": messages})


def members(store: Store, how_many: int) -> list[dict[str, str]]:
    return [{"user": store.name(), "role": "writer"} for _ in range(how_many)]


def new_scope(store: Store, size: int) -> Request:
    return app(f"/scopes/{store.name()}", {"kind": "group", "members": members(store, size)}, "PUT")


def emptied_scope(store: Store, size: int) -> Request:
    scope = store.scope(store.name(), members={store.name(): "writer" for _ in range(size)})
    return app(f"/scopes/{scope.name}", {"kind": "group", "members": []}, "PUT")


def full_scope(store: Store, facts: int) -> str:
    scope = store.scope(store.name(), kind="project")
    store.add_facts([scope], facts)
    return scope.name


def lowered_cap(store: Store) -> Request:
    """The next write to a full scope evicts all that no longer fit."""
    [person] = store.add_people(1, 1000)
    ok(store.app.put("/policy", {"personal_cap": 50}))
    token = store.token(person.external_id)

    def write() -> None:
        token.store(next(HOBBIES))
        ok(store.app.put("/policy", {"personal_cap": 1000}))

    return write


def busy_member(store: Store, scopes: int) -> Request:
    user = store.name()
    for _ in range(scopes):
        store.scope(store.name(), members={user: "reader"}, agents={})
    return app("/people/deactivate", {"user": user})


def rollback(store: Store) -> Request:
    rogue = store.agent(store.name())
    store.add_facts([store.scope(store.name(), kind="project")], 20 * store.scale, rogue)
    since = timezone.now() - timedelta(days=1)
    return form("admin", "console:agent-rollback", rogue.pk, since=f"{since:%Y-%m-%dT%H:%M}")


def new_file(store: Store, text: str | None = None) -> Path:
    path = Path(settings.HOME, store.name())
    if text:
        path.write_text(text)
    return path


def importing(store: Store) -> Callable[[], object]:
    rows = (f'{store.name()},"{text}"' for text in islice(cycle(TEXTS), 5 * store.scale))
    file = new_file(store, "\n".join(["user,text", *rows]))
    return command("import", store.tenant.slug, file, "--agent", "helper")


def long(length: int, pieces: list[str] = QUERIES) -> str:
    return " ".join(islice(cycle(pieces), length))[:length]


def _read(route: Any, store: Store) -> Request:
    role = "owner" if "owner" in route.allowed else max(route.allowed)
    return Request(role, "GET", target(route, store)[0])


READS: dict[str, Feature] = {
    f"GET {route.name}": partial(_read, route)
    for route in ROUTES
    if route.method == "GET" and route.allowed
}
# Its row in the table has no request from an app, without which the page only refuses.
READS["GET portal:authorize"] = lambda s: Request("owner", "GET", App().address(resource=None))

USES: dict[str, Feature] = {
    "REST recall": lambda s: agent("/recall", {"query": ASKED}),
    "REST recall of everything": lambda s: agent("/recall", {"all": True}),
    "REST context": lambda s: agent("/context", {"query": ASKED, "conversation": s.conversation}),
    "REST learn, nothing": lambda s: exchange(s, ASKED, "Try a risotto."),
    "REST learn, a fact": lambda s: exchange(
        s, next(HOBBIES).replace("Collects", "I collect"), "Oh!"
    ),
    "REST remember": lambda s: agent("/facts", new_fact()),
    "REST propose": lambda s: agent("/facts", new_fact() | {"scope": "team"}),
    "REST dry run": lambda s: agent("/gate", new_fact()),
    "REST forget": lambda s: agent(f"/facts/{own_facts(s)[0].pk}", None, "DELETE"),
    "REST turn": lambda s: agent("/conversations/c/turns", {"role": "user", "text": ASKED}),
    "REST task state": lambda s: agent(f"/conversations/{s.name()}", {"state": {"a": 1}}, "PUT"),
    "REST search turns": lambda s: agent("/conversation-search", {"query": ASKED}),
    "REST run step": lambda s: agent("/runs/r/steps", {"kind": "tool_call", "tool": "search"}),
    "REST token": lambda s: app("/tokens", {"user": s.name(), "agent": "helper"}),
    "REST pause": lambda s: app("/pauses", {"user": "ben", "mode": "private"}),
    "REST policy": lambda s: app("/policy", {"recall_days": next(DAYS)}, "PUT"),
    "REST new scope": lambda s: new_scope(s, 20 * s.scale),
    "REST empty a scope": lambda s: emptied_scope(s, 20 * s.scale),
    "REST add a member": lambda s: app("/scopes/team/members", {"add": members(s, 1)}, "PATCH"),
    "REST deactivate": lambda s: busy_member(s, 5 * s.scale),
    "REST erase a fact": lambda s: app(
        "/erasures", {"user": "ana", "fact": str(own_facts(s)[0].pk)}
    ),
    "REST erase a person": lambda s: app(
        "/erasures", {"user": s.add_people(1, 50 * s.scale)[0].external_id}
    ),
    "REST erase a scope": lambda s: app(f"/scopes/{full_scope(s, 20 * s.scale)}", None, "DELETE"),
    "MCP recall": lambda s: tool("recall", query=ASKED),
    "MCP remember": lambda s: tool("remember", text=next(HOBBIES)),
    "MCP forget": lambda s: tool("forget", id=str(own_facts(s)[0].pk)),
    "client recall": lambda s: partial(client(s).recall, ASKED),
    "client learn": lambda s: partial(client(s).learn, [{"role": "user", "content": ASKED}]),
    "page: stop using many": lambda s: form(
        "owner", "portal:stop", fact=tickets(own_facts(s, 5 * s.scale))
    ),
    "page: approve many": lambda s: form(
        "reviewer", "review:approve", proposals=tickets(s.add_proposals(2 * s.scale))
    ),
    "page: reject many": lambda s: form(
        "reviewer", "review:reject", proposals=tickets(s.add_proposals(10 * s.scale)), reason=""
    ),
    "page: read a person's facts": lambda s: form(
        "compliance", "compliance:facts", s.person("ana").pk, reason="A request for access"
    ),
    "page: roll back": rollback,
    "command checkpoint": lambda s: command("checkpoint"),
    "command verify": lambda s: command("verify", "--tenant", s.tenant.slug),
    "command export": lambda s: command("export", s.tenant.slug, new_file(s)),
    "command backup": lambda s: command("backup", new_file(s)),
    "command import": importing,
}

# The most that each limit permits. A body is at most 1 MiB.
LARGEST: dict[str, Feature] = {
    "recall, longest Chinese query, 4,000 more facts": lambda s: agent(
        "/recall",
        {"query": long(MAX_QUERY, [CHINESE]), "scopes": [full_scope(s, 1000) for _ in range(4)]},
    ),
    "recall, longest history": lambda s: agent(
        "/recall", {"query": ASKED, "history": [{"role": "user", "content": long(MAX_TURN)}] * 10}
    ),
    "context, most documents": lambda s: agent(
        "/context",
        {"query": ASKED, "token_budget": 2_000_000, "documents": [{"text": long(10_000)}] * 100},
    ),
    "turn, longest in Chinese": lambda s: agent(
        f"/conversations/{s.name()}/turns", {"role": "user", "text": long(MAX_TURN, [CHINESE])}
    ),
    "learn, longest messages": lambda s: exchange(s, *(long(MAX_TURN - n) for n in range(10))),
    "learn, most messages": lambda s: exchange(
        s, *(f"Explain line {n} of the script." for n in range(MAX_MESSAGES))
    ),
    "remember, longest text": lambda s: agent("/facts", new_fact() | {"text": long(4000)}),
    "scope, most members": lambda s: new_scope(s, MAX_MEMBERS),
    "scope, most changes": lambda s: app(
        f"/scopes/{full_scope(s, 0)}/members", {"add": members(s, MAX_MEMBER_CHANGES)}, "PATCH"
    ),
    "policy, most blocked terms": lambda s: app(
        "/policy", {"blocked_terms": [f"{s.name()} {'x' * 80}" for _ in range(500)]}, "PUT"
    ),
    "remember, after the cap fell": lowered_cap,
}
