"""An entry of the history, in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from audit.vocabulary import Action, Via
from oversight.access.history import Entry, wording

TONES = {
    "danger": (".erased", ".refused", ".revoked", ".rejected"),
    "warning": (".held", "hold.placed", "pause.started", ".stopped", ".deactivated"),
    "info": ("staff.read", "export.", "request."),
    "success": (".stored", ".updated", ".approved", ".restored"),
}


@dataclass(frozen=True)
class Line:
    entry: Entry

    @property
    def title(self) -> Any:
        return dict(Action.choices).get(self.entry.event.action, self.entry.event.action)

    @property
    def tone(self) -> str:
        action = self.entry.event.action
        return next((tone for tone, parts in TONES.items() if any(p in action for p in parts)), "")

    @property
    def via(self) -> Any:
        return dict(Via.choices).get(self.entry.event.via, self.entry.event.via)

    @property
    def who(self) -> str:
        entry = self.entry
        person = str(entry.person or _("an erased person")) if entry.event.person else ""
        if entry.agent and person:
            return _("%(agent)s for %(person)s") % {"agent": entry.agent, "person": person}
        if entry.event.via == Via.COMPLIANCE and entry.event.action == Action.FACT_UPDATED:
            # The request's own event names the member of staff.
            return _("compliance staff, on the word of %(person)s") % {"person": person}
        return str(entry.agent or person)

    @property
    def scope(self) -> str:
        scope = self.entry.scope
        if scope is None:
            return _("An erased scope") if self.entry.event.scope else ""
        if scope.is_personal:
            return _("Personal, with %(agent)s") % {"agent": scope.agent}
        return scope.name

    @property
    def text(self) -> str:
        return wording(self.entry.version)

    @property
    def previous_text(self) -> str:
        return wording(self.entry.previous)

    @property
    def was_erased(self) -> bool:
        return bool(self.entry.event.commitment) and self.entry.version is None

    @property
    def fact_id(self) -> Any:
        event = self.entry.event
        return event.target if event.action.startswith("fact.") else event.details.get("fact")

    @property
    def reason(self) -> str:
        event = self.entry.event
        if self.entry.is_staff_work:  # Its reason is typed, and its code is among the particulars.
            return ""
        return in_words(event.details.get("reasons") or event.reason)

    @property
    def particulars(self) -> Iterator[str]:
        """What a reader scanning the list needs of the event's details."""
        event = self.entry.event
        details = event.details
        if self.entry.is_staff_work and event.reason:
            yield in_words(event.reason).capitalize()
        if "role" in details:
            roles = {name: details[name] or _("none") for name in ("previous_role", "role")}
            yield _("Role from %(previous_role)s to %(role)s") % roles
        if "evidence" in details:
            yield _("Source: %(origin)s, %(evidence)s") % details
        if details.get("changed"):
            yield _("Changed: %(what)s") % {"what": in_words(details["changed"])}
        if was := details.get("previous_values"):
            for name, value in was.items():
                now = details["values"].get(name, details.get(name))
                change = {"what": name, "old": value, "new": now}
                yield _("%(what)s from %(old)s to %(new)s") % {
                    part: in_words(item) for part, item in change.items()
                }
        if details.get("kind"):
            yield _("Kind: %(kind)s") % {"kind": in_words(details["kind"])}
        if details.get("mode"):
            yield _("Mode: %(mode)s") % {"mode": in_words(details["mode"])}
        if details.get("with_text"):
            yield _("With text")

    @property
    def details(self) -> list[tuple[str, str]]:
        details = self.entry.event.details
        return [(in_words(name).capitalize(), in_words(details[name])) for name in sorted(details)]


def in_words(value: Any) -> str:
    match value:
        case bool():
            return _("yes") if value else _("no")
        case None:
            return _("none")
        case dict():
            return ", ".join(f"{in_words(name)}: {in_words(item)}" for name, item in value.items())
        case list():
            return ", ".join(map(in_words, value)) or _("none")
    return str(value).replace("_", " ").replace(".", " ")
