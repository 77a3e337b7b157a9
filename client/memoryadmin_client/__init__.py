"""The Python client for memoryadmin."""

from memoryadmin_client.app import App, AsyncApp
from memoryadmin_client.compliance import AsyncCompliance, Compliance
from memoryadmin_client.errors import (
    Conflict,
    Forbidden,
    Invalid,
    MemoryadminError,
    NotFound,
    Unauthenticated,
    Unavailable,
)
from memoryadmin_client.memory import AsyncMemory, Memory
from memoryadmin_client.operators import AsyncOperator, Operator
from memoryadmin_client.results import Fact, Outcome, Proposal, Recall
from memoryadmin_client.toolkit import Toolkit

__all__ = [
    "App",
    "AsyncApp",
    "AsyncCompliance",
    "AsyncMemory",
    "AsyncOperator",
    "Compliance",
    "Conflict",
    "Fact",
    "Forbidden",
    "Invalid",
    "Memory",
    "MemoryadminError",
    "NotFound",
    "Operator",
    "Outcome",
    "Proposal",
    "Recall",
    "Toolkit",
    "Unauthenticated",
    "Unavailable",
]
