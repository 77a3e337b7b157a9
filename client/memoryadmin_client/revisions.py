"""Remembering which revision of a conversation was read, to send it back as If-Match."""

MOST = 1000


class Revisions:
    """After an erasure the server takes a summary or state only from one who has read since."""

    def __init__(self) -> None:
        self._latest: dict[str, int] = {}
        self._transcripts: dict[str, int] = {}

    def note(self, conversation: str, revision: int, *, of_transcript: bool = False) -> None:
        for known in (self._latest, self._transcripts) if of_transcript else (self._latest,):
            known.pop(conversation, None)
            known[conversation] = revision
            if len(known) > MOST:
                known.pop(next(iter(known)), None)

    def for_state(self, conversation: str) -> int | None:
        return self._latest.get(conversation)

    def for_summary(self, conversation: str) -> int | None:
        """A summary is written from a transcript, whatever context the chat has asked for since."""
        return self._transcripts.pop(conversation, self._latest.get(conversation))
