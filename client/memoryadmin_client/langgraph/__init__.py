"""For LangGraph, and the LangChain agents that are built on it."""

from memoryadmin_client.langgraph.agent import (
    MemoryMiddleware,
    learn_node,
    memory_tools,
    recall_hook,
)
from memoryadmin_client.langgraph.store import MemoryStore, NotApplied

__all__ = [
    "MemoryMiddleware",
    "MemoryStore",
    "NotApplied",
    "learn_node",
    "memory_tools",
    "recall_hook",
]
