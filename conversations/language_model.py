"""Asking a model at any OpenAI-compatible endpoint."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings


class Unavailable(Exception):
    """The model gave no answer. The message never quotes the endpoint, which may echo a turn."""


@dataclass(frozen=True)
class Answer:
    text: str
    prompt_tokens: int | None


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

    def ask(self, messages: Sequence[Mapping[str, str]], **options: Any) -> Answer:
        import openai  # Only now: it is large, and most servers never need it.

        # With no key at all, the client would send this endpoint OPENAI_API_KEY.
        key = self.key or "none"
        request: dict[str, Any] = {"model": self.name, "messages": messages, **options}
        try:
            with openai.OpenAI(
                base_url=self.url, api_key=key, timeout=self.timeout, max_retries=0
            ) as client:
                reply = client.chat.completions.create(**request)
            text = reply.choices[0].message.content.strip()
            return Answer(text, reply.usage and reply.usage.prompt_tokens)
        except openai.APIStatusError as error:
            raise Unavailable(f"it answered with status {error.status_code}") from None
        except openai.APITimeoutError:
            raise Unavailable(f"it took more than {self.timeout:g} seconds") from None
        except openai.APIConnectionError:
            raise Unavailable("it could not be reached") from None
        except (AttributeError, IndexError, TypeError, ValueError):  # The client checks no reply.
            raise Unavailable("its reply was not a chat completion") from None
