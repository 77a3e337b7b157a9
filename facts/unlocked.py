"""Keeping the models' work out from under a tenant's lock.

A write decides under the lock, and only then knows which facts it must be compared with. If it
asks a model something there, the transaction is rolled back, the model answers with no lock held,
and the write runs again with that answer at hand.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from audit import chain

P = ParamSpec("P")
T = TypeVar("T")

_answers: ContextVar[dict[Hashable, Any] | None] = ContextVar("model_answers", default=None)


class AskedUnderLock(Exception):
    """If this reaches you, wrap the code that takes the lock in `retrying`."""

    def __init__(self, answer: Callable[[], object]) -> None:
        self.answer = answer


def slow(ask: Callable[P, T]) -> Callable[P, T]:
    """Mark a function that runs a model. Its arguments must be hashable."""

    @wraps(ask)
    def answer(*args: P.args, **kwargs: P.kwargs) -> T:
        answers = _answers.get()
        answers = {} if answers is None else answers
        if (key := (ask, args, *kwargs.items())) not in answers:
            if chain.is_locked():
                raise AskedUnderLock(lambda: answer(*args, **kwargs))
            answers[key] = ask(*args, **kwargs)
        return answers[key]

    return answer


def retrying(write: Callable[[], T]) -> T:
    """Run a write that takes the lock, and again after each question that it puts to a model."""
    if chain.is_locked():  # Only the caller that took the lock can let go of it.
        return write()
    with remembering():
        while True:
            try:
                return write()
            except AskedUnderLock as asked:
                asked.answer()


@contextmanager
def remembering() -> Iterator[None]:
    """Within this block no question is put to a model twice. The answers go when it ends."""
    answers = _answers.get()
    token = _answers.set({} if answers is None else answers)
    try:
        yield
    finally:
        _answers.reset(token)
