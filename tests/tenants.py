"""A tenant on a real server, used over HTTP."""

from uuid import uuid4


def stated(text, **fields):
    return {"text": text, "origin": "stated", "source": {"run": uuid4().hex}, **fields}


class Tenant:
    def __init__(self, server):
        self.server = server
        self.slug = f"t-{uuid4().hex[:8]}"
        self.key = server.create_tenant(self.slug)["app_key"]
        self.app = server.api(self.key)
        self.app.put("/agents/helper", json={"memory": True}).raise_for_status()

    def token(self, user):
        reply = self.app.post("/tokens", json={"user": user, "agent": "helper"})
        return reply.raise_for_status().json()["token"]

    def agent_for(self, user):
        return self.server.api(self.token(user))
