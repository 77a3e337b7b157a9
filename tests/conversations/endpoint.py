"""An OpenAI-compatible endpoint on loopback, which answers as a test tells it to."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

from django.db import connection


class Endpoint(HTTPServer):
    """`answer(request)` gives the reply's text, a status code, or a body's bytes or parts."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.keys = [], []
        self.answer = lambda request: 500

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.append(self.headers["Authorization"])
        answer, status = self.server.answer(request), 200
        connection.close()
        if isinstance(answer, int):
            status, answer = answer, json.dumps({"error": {"message": str(request)}}).encode()
        if isinstance(answer, str):
            choice = {"index": 0, "message": {"role": "assistant", "content": answer}}
            usage = {"prompt_tokens": len(str(request["messages"]).split())}
            answer = json.dumps({"choices": [choice], "usage": usage}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        with suppress(ConnectionError):  # The client may have given up.
            self.end_headers()
            self.wfile.writelines([answer] if isinstance(answer, bytes) else answer)

    def log_message(self, *line):
        pass
