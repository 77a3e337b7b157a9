"""Tools and recall. What is recalled goes to the model, and never into the graph's state,
where a checkpoint would keep it after it was erased."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.runtime import get_runtime

from memoryadmin_client.toolkit import Provider, Toolkit, toolkit_for
from memoryadmin_client.tools import TOOLS, Tool

Messages = Sequence[BaseMessage]


def memory_tools(memory: Provider) -> list[BaseTool]:
    return [_structured_tool(memory, tool) for tool in TOOLS]


def recall_hook(memory: Provider) -> Runnable[Messages, Messages]:
    """For your own graph's model node: `(recall_hook(memory) | model).invoke(messages)`."""

    def add(messages: Messages) -> Messages:
        return _with_prompt(messages, _toolkit(memory).prompt(_said(messages)))

    async def aadd(messages: Messages) -> Messages:
        return _with_prompt(messages, await _toolkit(memory).aprompt(_said(messages)))

    return RunnableLambda(add, aadd, name="recall")


class MemoryMiddleware(AgentMiddleware):
    """For `create_agent`: the tools, and a recall before each call of the model."""

    def __init__(self, memory: Provider) -> None:
        self.memory, self.tools = memory, memory_tools(memory)

    def wrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> ModelResponse:
        prompt = _toolkit(self.memory).prompt(_said(request.messages))
        return handler(_informed(request, prompt))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        prompt = await _toolkit(self.memory).aprompt(_said(request.messages))
        return await handler(_informed(request, prompt))


def _toolkit(memory: Provider) -> Toolkit:
    return toolkit_for(memory, get_runtime().context if callable(memory) else None)


def _structured_tool(memory: Provider, tool: Tool) -> StructuredTool:
    def call(**arguments: Any) -> str:
        return _toolkit(memory).call(tool.name, arguments)

    async def acall(**arguments: Any) -> str:
        return await _toolkit(memory).acall(tool.name, arguments)

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.parameters,
        func=call,
        coroutine=acall,
    )


def _said(messages: Messages) -> list[str]:
    """LangChain gives its own summaries the person's role. They are no evidence."""
    return [
        str(message.text)
        for message in messages
        if isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs
    ]


def _informed(request: ModelRequest, prompt: str) -> ModelRequest:
    if not prompt:
        return request
    return request.override(system_message=_extended(request.system_message, prompt))


def _with_prompt(messages: Messages, prompt: str) -> Messages:
    if not prompt:
        return messages
    if isinstance(messages[0], SystemMessage):
        return [_extended(messages[0], prompt), *messages[1:]]
    return [_extended(None, prompt), *messages]


def _extended(system: SystemMessage | None, prompt: str) -> SystemMessage:
    """Some providers take only one system message."""
    if system is None:
        return SystemMessage(prompt)
    if isinstance(system.content, str):
        return system.model_copy(update={"content": f"{system.content}\n\n{prompt}"})
    return system.model_copy(
        update={"content": [*system.content, {"type": "text", "text": prompt}]}
    )
