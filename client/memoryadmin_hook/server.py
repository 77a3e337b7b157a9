"""Requests to the server. They use no proxy and follow no redirect, so the key goes only there."""

import json
from contextlib import closing
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from memoryadmin_hook import Problem

TIMEOUT = 30  # For setting up. A hook has its own, shorter deadline.


class Server(NamedTuple):
    url: str
    key: str

    def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        # Imported late, as a repository that has no memory never needs it.
        from http.client import HTTPConnection, HTTPException, HTTPSConnection

        address = urlsplit(self.url)
        connect = HTTPSConnection if address.scheme == "https" else HTTPConnection
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        try:
            with closing(connect(address.netloc, timeout=TIMEOUT)) as connection:
                connection.request(method, f"{address.path}/api/v1{path}", content, headers)
                response = connection.getresponse()
                reply = response.read()
        except (OSError, HTTPException) as error:
            why = getattr(error, "strerror", None) or type(error).__name__
            raise Problem(f"No answer from {self.url} ({why}).") from None
        match response.status, response.headers.get_content_type():
            case 200, "application/json":
                return json.loads(reply)
            case 401, "application/problem+json":
                raise Problem(
                    "The key is unknown, expired or disconnected. Make one under Connected apps "
                    f"in your portal, and run: memoryadmin-hook setup {self.url}"
                )
            case _, "application/problem+json":
                raise Problem(json.loads(reply)["detail"])
        raise Problem(f"{self.url} answered {response.status}, and not as memoryadmin does.")

    def scopes(self) -> dict[str, str]:
        """The kind of each scope that is open to the key, by name."""
        return {scope["name"]: scope["kind"] for scope in self.call("/scopes")["results"]}
