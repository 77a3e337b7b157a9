from collections import deque
from threading import Lock


class FairSemaphore:
    """A semaphore that serves in order of arrival. Python's lets a busy thread push in again."""

    def __init__(self, width: int) -> None:
        self._free = width
        self._waiting: deque[Lock] = deque()
        self._guard = Lock()

    def enter(self, timeout: float) -> bool:
        with self._guard:
            if self._free:
                self._free -= 1
                return True
            ticket = Lock()
            ticket.acquire()
            self._waiting.append(ticket)
        is_called = False
        try:
            is_called = ticket.acquire(timeout=timeout)
        finally:
            if not is_called:
                self._give_up(ticket)
        return is_called

    def leave(self) -> None:
        with self._guard:
            if self._waiting:
                self._waiting.popleft().release()
            else:
                self._free += 1

    def _give_up(self, ticket: Lock) -> None:
        with self._guard:
            if ticket in self._waiting:
                self._waiting.remove(ticket)
                return
        self.leave()  # It was called at the last moment, so the place goes to the next.
