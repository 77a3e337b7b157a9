"""A chat in the terminal, on the OpenAI Agents SDK. It needs the `openai-agents` extra.

Set MEMORYADMIN_URL, MEMORYADMIN_APP_KEY, OPENAI_API_KEY and MODEL, then type.
"""

import os
import sys
from uuid import uuid4

from agents import Agent, RunConfig, Runner
from memoryadmin_client import App, Toolkit
from memoryadmin_client.openai_agents import memory_tools, recall_filter

app = App(os.environ["MEMORYADMIN_URL"], os.environ["MEMORYADMIN_APP_KEY"])
app.put_agent("helper", memory=True)
toolkit = Toolkit(app.memory(user="ana", agent="helper"), conversation=str(uuid4()))
agent = Agent(
    name="helper", instructions="Be brief.", model=os.environ["MODEL"], tools=memory_tools(toolkit)
)
# A trace would hold a copy of what was recalled, which no erasure reaches.
config = RunConfig(call_model_input_filter=recall_filter(toolkit), tracing_disabled=True)

history = []
for line in filter(None, map(str.strip, sys.stdin)):
    result = Runner.run_sync(
        agent, [*history, {"role": "user", "content": line}], run_config=config
    )
    history = result.to_input_list()
    print(result.final_output)
