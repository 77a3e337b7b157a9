"""For the OpenAI Agents SDK: tools, and an input filter that adds what is remembered."""

from collections.abc import Iterator, Sequence
from typing import Any

from agents import FunctionTool, RunContextWrapper, Tool
from agents.run_config import CallModelData, CallModelInputFilter, ModelInputData

from memoryadmin_client import tools
from memoryadmin_client.toolkit import Provider, toolkit_for


def memory_tools(memory: Provider) -> list[Tool]:
    return [_function_tool(memory, tool) for tool in tools.TOOLS]


def recall_filter(memory: Provider) -> CallModelInputFilter:
    """For `RunConfig(call_model_input_filter=…)`. What it adds never enters the run's history."""

    async def add_memory(call: CallModelData[Any]) -> ModelInputData:
        data = call.model_data
        prompt = await toolkit_for(memory, call.context).aprompt(list(_user_messages(data.input)))
        instructions = "\n\n".join(filter(None, (data.instructions, prompt)))
        return ModelInputData(input=data.input, instructions=instructions or None)

    return add_memory


def _function_tool(memory: Provider, tool: tools.Tool) -> FunctionTool:
    async def invoke(run: RunContextWrapper[Any], arguments: str) -> str:
        return await toolkit_for(memory, run.context).acall(tool.name, arguments)

    return FunctionTool(
        tool.name, tool.description, tool.parameters, invoke, strict_json_schema=False
    )


def _user_messages(items: Sequence[Any]) -> Iterator[str]:
    for item in items:
        if item.get("role") == "user":
            content = item["content"]
            parts = [{"text": content}] if isinstance(content, str) else content
            yield "\n".join(part["text"] for part in parts if "text" in part)
