"""For the OpenAI Agents SDK: tools, an input filter that recalls, and hooks that learn."""

from typing import Any
from weakref import WeakKeyDictionary

from agents import Agent, AgentHookContext, FunctionTool, RunContextWrapper, RunHooks, Tool
from agents.run_config import CallModelData, CallModelInputFilter, ModelInputData
from agents.tracing import Trace, get_current_trace

from memoryadmin_client import tools
from memoryadmin_client.messages import Message, last_two_exchanges, spoken
from memoryadmin_client.toolkit import Provider, toolkit_for


def memory_tools(memory: Provider) -> list[Tool]:
    return [_function_tool(memory, tool) for tool in tools.TOOLS]


def recall_filter(memory: Provider) -> CallModelInputFilter:
    """For `RunConfig(call_model_input_filter=…)`. What it adds never enters the run's history."""
    # By trace, which a run has even with tracing off, and then by the id of the run's context.
    runs: WeakKeyDictionary[Trace, dict[int, tuple[Any, list[Message]]]] = WeakKeyDictionary()

    def chat_of(call: CallModelData[Any]) -> list[Message]:
        """Where OpenAI keeps the history, the call after a tool holds only the tool's result."""
        said, trace = spoken(call.model_data.input), get_current_trace()
        of_trace = runs.setdefault(trace, {}) if trace else {}
        if any(message["role"] == "user" for message in said):
            of_trace[id(call.context)] = (call.context, last_two_exchanges(said))
            return said
        return of_trace.get(id(call.context), (None, []))[1]

    async def add_memory(call: CallModelData[Any]) -> ModelInputData:
        data = call.model_data
        prompt = await toolkit_for(memory, call.context).aprompt(chat_of(call))
        instructions = "\n\n".join(filter(None, (data.instructions, prompt)))
        return ModelInputData(input=data.input, instructions=instructions or None)

    return add_memory


class LearningHooks(RunHooks[Any]):
    """For `Runner.run(hooks=…)`: learn from the run's input and its final answer."""

    def __init__(self, memory: Provider) -> None:
        self.memory = memory

    async def on_agent_end(
        self, context: AgentHookContext[Any], agent: Agent[Any], output: Any
    ) -> None:
        reply = [("assistant", output)] if isinstance(output, str) else []
        await toolkit_for(self.memory, context.context).alearn([*context.turn_input, *reply])


def _function_tool(memory: Provider, tool: tools.Tool) -> FunctionTool:
    async def invoke(run: RunContextWrapper[Any], arguments: str) -> str:
        return await toolkit_for(memory, run.context).acall(tool.name, arguments)

    return FunctionTool(
        tool.name, tool.description, tool.parameters, invoke, strict_json_schema=False
    )
