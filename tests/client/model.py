"""Both of OpenAI's APIs on loopback, whole or streamed. The reply is always `REPLY`."""

import json

from tests.signin.peers import Peer, as_json

WORDS = ("Do you ", "have kids?")
REPLY = "".join(WORDS)


class Model(Peer):
    def answer(self, request):
        asked = json.loads(request.body)
        self.asked = asked
        is_chat = request.path.endswith("/chat/completions")
        if not asked.get("stream"):
            return as_json(_completion() if is_chat else _response())
        events = _chunks() if is_chat else _events()
        body = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
        return 200, {"Content-Type": "text/event-stream"}, body.encode()


def _completion(kind="chat.completion", **choice):
    choice = choice or {"finish_reason": "stop", "message": {"role": "assistant", "content": REPLY}}
    return {
        "id": "1",
        "object": kind,
        "created": 0,
        "model": "m",
        "choices": [{"index": 0, **choice}],
    }


def _chunks():
    for word in WORDS:
        yield _completion("chat.completion.chunk", delta={"role": "assistant", "content": word})
    yield _completion("chat.completion.chunk", delta={}, finish_reason="stop")


def _response(text=REPLY):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    message = {"id": "m-1", "type": "message", "role": "assistant", "content": content}
    return {"id": "r-1", "object": "response", "created_at": 0, "model": "m", "output": [message]}


def _events():
    yield {"type": "response.created", "response": _response("")}
    for word in WORDS:
        place = {"item_id": "m-1", "output_index": 0, "content_index": 0, "sequence_number": 0}
        yield {"type": "response.output_text.delta", "delta": word, "logprobs": [], **place}
    yield {"type": "response.completed", "response": _response()}
