"""A chat in the terminal, with only the `openai` package.

Set MEMORYADMIN_URL, MEMORYADMIN_APP_KEY, OPENAI_API_KEY and MODEL, then type.
"""

import os
import sys
from typing import Any
from uuid import uuid4

from memoryadmin_client import App, Toolkit
from memoryadmin_client.toolkit import TOOLS
from openai import OpenAI

app = App(os.environ["MEMORYADMIN_URL"], os.environ["MEMORYADMIN_APP_KEY"])
app.put_agent("helper", memory=True)
memory, conversation = app.memory(user="ana", agent="helper"), str(uuid4())
toolkit = Toolkit(memory, conversation=conversation)
tools: list[Any] = [{"type": "function", "function": tool.as_function()} for tool in TOOLS]
completions = OpenAI().chat.completions

for line in filter(None, map(str.strip, sys.stdin)):
    context = memory.context(line, conversation=conversation, system="Be brief.")
    memory.add_turn(conversation, "user", line)
    messages: list[Any] = context.messages
    while True:
        reply = completions.create(model=os.environ["MODEL"], messages=messages, tools=tools)
        message = reply.choices[0].message
        if not message.tool_calls:
            break
        messages.append(message)
        for call in message.tool_calls:
            result = toolkit.call(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    memory.add_turn(conversation, "assistant", message.content)
    print(message.content)
