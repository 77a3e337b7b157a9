"""What the models made of a row at its preview, kept with it so that they need not read it twice.

The policy is not part of a reading, so the row is still decided by the policy of the day.
"""

import base64

from facts.drafts import Draft
from facts.gate import Reading
from facts.reader import reader
from imports.fields import Fields
from sentences.concerns import Concern, Finding
from sentences.evidence import Support
from sentences.sentence import Sentence
from sentences.subjects import Subject

FIELD = "saved_reading"


def save(reading: Reading) -> Fields:
    return {
        "model": reading.model,
        "sentence": base64.b64encode(reading.sentence.to_bytes()).decode(),
        "subject": reading.subject,
        "findings": [[field, found.concern, found.clear] for field, found in reading.findings],
        "off_record": reading.off_record,
    }


def restore(draft: Draft, saved: Fields | None) -> Reading | None:
    """None if there is none, or other models made it."""
    if not saved or saved["model"] != reader().model:
        return None
    return Reading(
        draft,
        Sentence.from_bytes(draft.text, base64.b64decode(saved["sentence"])),
        saved["subject"] and Subject(saved["subject"]),
        saved["model"],
        tuple((field, Finding(Concern(name), clear)) for field, name, clear in saved["findings"]),
        Support.UNKNOWN,  # An import cites no turn.
        saved["off_record"],
    )
