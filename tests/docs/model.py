"""A scripted model on loopback, behind both of OpenAI's APIs.

Told a preference, it calls `remember`. Otherwise it says whether its prompt held that preference.
"""

import json

from tests.signin.peers import Peer, as_json

SAID = "I prefer replies in Spanish."
FACT = "Prefers replies in Spanish."
CALL = {"name": "remember", "arguments": json.dumps({"text": FACT})}


class ScriptedModel(Peer):
    def answer(self, request):
        asked = json.loads(request.body)
        last = (asked.get("messages") or asked["input"])[-1]
        calls = last.get("role") == "user" and SAID in str(last["content"])
        text = "Hola." if f"personal) {FACT}" in request.body.decode() else "Hello."
        reply = _completion if request.path.endswith("/chat/completions") else _response
        return as_json({"id": "1", "model": asked["model"], **reply(calls, text)})


def _completion(calls, text):
    call = {"id": "call-1", "type": "function", "function": CALL}
    message = {"content": None, "tool_calls": [call]} if calls else {"content": text}
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
    return {"object": "chat.completion", "created": 0, "choices": [choice]}


def _response(calls, text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    message = {"type": "message", "role": "assistant", "content": content}
    item = {"type": "function_call", "call_id": "call-1", **CALL} if calls else message
    output = [{"id": "item-1", "status": "completed", **item}]
    return {"object": "response", "created_at": 0, "status": "completed", "output": output}
