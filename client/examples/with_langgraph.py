"""A chat in the terminal, on LangGraph. It needs the `langgraph` extra and langchain-openai.

Set MEMORYADMIN_URL, MEMORYADMIN_APP_KEY, OPENAI_API_KEY and MODEL, then type.
"""

import os
import sys
from uuid import uuid4

from langchain.agents import create_agent
from memoryadmin_client import App, Toolkit
from memoryadmin_client.langgraph import MemoryMiddleware

app = App(os.environ["MEMORYADMIN_URL"], os.environ["MEMORYADMIN_APP_KEY"])
app.put_agent("helper", memory=True)
toolkit = Toolkit(app.memory(user="ana", agent="helper"), conversation=str(uuid4()))
agent = create_agent(
    f"openai:{os.environ['MODEL']}",
    system_prompt="Be brief.",
    middleware=[MemoryMiddleware(toolkit)],
)

messages = []
for line in filter(None, map(str.strip, sys.stdin)):
    messages = agent.invoke({"messages": [*messages, ("user", line)]})["messages"]
    print(messages[-1].text)
