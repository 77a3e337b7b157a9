"""The agent under test: a command, or a model at an OpenAI-compatible endpoint."""

import json
import os
import shlex
import subprocess
from dataclasses import dataclass
from typing import Protocol

from conversations.language_model import Answer, LanguageModel, Unavailable


@dataclass(frozen=True)
class Task:
    text: str
    messages: list[dict[str, str]]
    url: str
    token: str


class Agent(Protocol):
    @property
    def name(self) -> str: ...

    def answer(self, task: Task) -> Answer: ...


@dataclass(frozen=True)
class CommandAgent:
    command: list[str]
    timeout: float

    @property
    def name(self) -> str:
        return shlex.join(self.command)

    def answer(self, task: Task) -> Answer:
        try:
            done = subprocess.run(
                self.command,
                input=json.dumps({"task": task.text, "messages": task.messages}),
                env=os.environ | {"MEMORYADMIN_URL": task.url, "MEMORYADMIN_TOKEN": task.token},
                stdout=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                timeout=self.timeout,
                check=True,
            )
        except (OSError, subprocess.SubprocessError) as error:
            raise Unavailable(str(error).removesuffix(".")) from None
        return Answer(done.stdout.strip(), prompt_tokens=None)


@dataclass(frozen=True)
class ModelAgent:
    model: LanguageModel
    max_tokens: int

    @property
    def name(self) -> str:
        return self.model.name

    def answer(self, task: Task) -> Answer:
        return self.model.ask(task.messages, max_tokens=self.max_tokens)
