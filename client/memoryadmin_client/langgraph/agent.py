"""Tools, recall and learning. What is recalled goes to the model, and never into the graph's state,
where a checkpoint would keep it after it was erased."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, convert_to_messages
from langchain_core.prompt_values import PromptValue
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.runtime import get_runtime

from memoryadmin_client.messages import field
from memoryadmin_client.toolkit import Provider, Toolkit, toolkit_for
from memoryadmin_client.tools import TOOLS, Tool

Messages = Sequence[BaseMessage]


def memory_tools(memory: Provider) -> list[BaseTool]:
    return [_structured_tool(memory, tool) for tool in TOOLS]


def recall_hook(memory: Provider) -> Runnable[LanguageModelInput, Messages]:
    """For your own graph's model node: `(recall_hook(memory) | model).invoke(messages)`."""

    def add(given: LanguageModelInput) -> Messages:
        messages = _converted(given)
        return _with_prompt(messages, _toolkit(memory).prompt(_said(messages)))

    async def aadd(given: LanguageModelInput) -> Messages:
        messages = _converted(given)
        return _with_prompt(messages, await _toolkit(memory).aprompt(_said(messages)))

    return RunnableLambda(add, aadd, name="recall")


def learn_node(memory: Provider) -> Runnable[Any, None]:
    """A last node for your own graph. It learns from the last exchange in `state["messages"]`."""

    def learn(state: Any) -> None:
        _toolkit(memory).learn(_said(_converted(field(state, "messages"))))

    async def alearn(state: Any) -> None:
        await _toolkit(memory).alearn(_said(_converted(field(state, "messages"))))

    return RunnableLambda(learn, alearn, name="learn")


class MemoryMiddleware(AgentMiddleware):
    """For `create_agent`: the tools, and a recall before each call of the model.

    With `learn`, it also learns from each exchange, whether or not the model calls `remember`.
    """

    def __init__(self, memory: Provider, *, learn: bool = False) -> None:
        self.memory, self.tools, self.learn = memory, memory_tools(memory), learn

    def after_agent(self, state: Any, runtime: Any) -> None:
        if self.learn:
            learn_node(self.memory).invoke(state)

    async def aafter_agent(self, state: Any, runtime: Any) -> None:
        if self.learn:
            await learn_node(self.memory).ainvoke(state)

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


def _converted(given: LanguageModelInput) -> Messages:
    if isinstance(given, PromptValue):
        return given.to_messages()
    return convert_to_messages([given] if isinstance(given, str) else given)


def _said(messages: Messages) -> list[tuple[str, str]]:
    """LangChain gives its own summaries the person's role. They are no evidence."""
    return [
        ("assistant" if isinstance(message, AIMessage) else message.type, str(message.text))
        for message in messages
        if "lc_source" not in message.additional_kwargs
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
