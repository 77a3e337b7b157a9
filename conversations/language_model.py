"""Asking a model at any OpenAI-compatible endpoint."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings

from jobs.running import free_connection

# Reasoning models count their thinking against the cap, so it is far above any answer's length.
MAX_TOKENS = 4000
_REJECTING = (400, 413, 422)


class Unavailable(Exception):
    """The model gave no answer. The message never quotes the endpoint, which may echo a turn."""


class Rejected(Unavailable):
    """The endpoint works, but not for this request. Asking again would change nothing."""


@dataclass(frozen=True)
class Answer:
    text: str
    prompt_tokens: int | None
    is_cut_off: bool = False


@dataclass(frozen=True)
class LanguageModel:
    name: str
    url: str
    timeout: float
    key: str = field(default="", repr=False)

    @classmethod
    def configured(cls) -> "LanguageModel":
        return cls(
            settings.LANGUAGE_MODEL,
            settings.LANGUAGE_MODEL_URL,
            settings.LANGUAGE_MODEL_TIMEOUT,
            settings.LANGUAGE_MODEL_KEY,
        )

    def ask(
        self, messages: Sequence[Mapping[str, str]], *, max_tokens: int = MAX_TOKENS, **options: Any
    ) -> Answer:
        """Raises Unavailable unless the whole answer comes within the timeout."""
        import openai  # Only now: it is large, and most servers never need it.

        # Ollama reads only the first name for the cap, and OpenAI's newer models take only the
        # second. Other endpoints reject the options, or a cap that exceeds their window.
        forms = [options | {cap: max_tokens} for cap in ("max_tokens", "max_completion_tokens")]
        free_connection()
        try:
            reply = asyncio.run(self._first_accepted(messages, [*forms, {}]))
            choice = reply.choices[0]
            text = (choice.message.content or "").rpartition("</think>")[2].strip()
            is_cut_off = choice.finish_reason == "length"
            return Answer(text, reply.usage and reply.usage.prompt_tokens, is_cut_off)
        except openai.APIStatusError as error:
            raise Unavailable(f"it answered with status {error.status_code}") from None
        except TimeoutError:
            raise Unavailable(f"it took more than {self.timeout:g} seconds") from None
        except openai.APIConnectionError:
            raise Unavailable("it could not be reached") from None
        except (AttributeError, IndexError, TypeError, ValueError):  # The client checks no reply.
            raise Unavailable("its reply was not a chat completion") from None

    async def _first_accepted(self, messages: Any, forms: Sequence[Mapping[str, Any]]) -> Any:
        import openai

        # With no key at all, the client would send this endpoint OPENAI_API_KEY.
        client = openai.AsyncOpenAI(
            base_url=self.url, api_key=self.key or "none", timeout=None, max_retries=0
        )
        create = client.chat.completions.create
        # The client's own timeout is for each read, so a trickle of bytes would never reach it.
        async with client, asyncio.timeout(self.timeout):
            for form in forms:
                try:
                    return await create(model=self.name, messages=messages, **form)
                except openai.APIStatusError as error:
                    if (status := error.status_code) not in _REJECTING:
                        raise
        raise Rejected(f"it answered with status {status}")
