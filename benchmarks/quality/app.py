"""A real server with default settings, used as a tenant's app and agent would use it."""

from typing import Any
from uuid import uuid4

from tests.servers import Server

Json = dict[str, Any]


class App:
    def __init__(self, server: Server) -> None:
        self.api = server.api(server.create_tenant("benchmark")["app_key"])
        self.api.put("/agents/helper", json={"memory": True}).raise_for_status()

    def new_person(self) -> "Person":
        return Person(self, uuid4().hex)


class Person:
    def __init__(self, app: App, user: str) -> None:
        self.app, self.user = app, user
        token = app.api.post("/tokens", json={"user": user, "agent": "helper"}).json()["token"]
        self.headers = {"Authorization": f"Bearer {token}"}

    def post(self, path: str, **body: Any) -> Json:
        reply = self.app.api.post(path, json=body, headers=self.headers)
        assert reply.is_success or reply.status_code == 422, reply.text
        return reply.json()

    def remember(self, text: str, **fields: Any) -> Json:
        defaults = {"origin": "stated", "source": {"run": "benchmark"}}
        return self.post("/facts", text=text, **defaults | fields)

    def say(self, role: str, text: str, conversation: str = "chat") -> int:
        return self.post(f"/conversations/{conversation}/turns", role=role, text=text)["turn"]
