import re

import pytest

from sentences import scanning
from sentences.secrets import REDACTED, redact

PATTERNS = [r"\bpin\b", r"(?<!s)pin", r"pin(?!e)", r"^pin", r"pin\w*", r"e$"]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_windows_find_what_one_scan_finds(monkeypatch, pattern):
    pattern, text = re.compile(pattern), "pin spin pine pin pinpinpinpinpinpin, a spine"
    monkeypatch.setattr(scanning, "LONGEST_MATCH", 4)
    for window in range(1, len(text)):
        monkeypatch.setattr(scanning, "WINDOW", window)
        spans = [found.span() for found in scanning.finditer(pattern, text)]
        assert spans == [found.span() for found in pattern.finditer(text)]


def test_a_secret_is_redacted_wherever_a_window_ends():
    for before in range(scanning.WINDOW - 30, scanning.WINDOW + 1):
        assert redact(" " * before + "My password is tr0ub4dor&3").endswith(f"is {REDACTED}")
