"""How imports went: row numbers and codes, never a row's words."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from defusedcsv import csv
from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from accounts.actor import Actor
from facts.reasons import Reason
from imports.columns import Names
from imports.fields import Flag, Moment
from imports.kinds.plain_facts import FactForm
from oversight.models.imports import Import, ImportRow, ImportStatus, RowKind, RowResult

_NAMES = Names()
# For what befalls a row before the gate, or reads differently in an import.
_EXPLANATIONS = {
    "not_a_row": _(
        "Its cells do not line up with the header, or it is not a JSON object. "
        "Put quotation marks around a text that holds a comma."
    ),
    "bad_user": _("“user” is missing or not an id. Give a person, or say which column names them."),
    "unclear_date": _("In “%(field)s”, the day could be the month. Say which comes first."),
    "mixed_dates": _("In “%(field)s”, some dates have the day first and some the month."),
    "damaged_cell": _("“%(field)s” holds a spreadsheet's error, or a number that it has rounded."),
    "marked_removed": _("“%(field)s” says that it is no longer in use."),
    "changed_later": _("A later row changes or deletes this memory."),
    "not_the_persons": _("“%(field)s” says that it came from an assistant, not from the person."),
    "outside_the_list": _("It stands outside the block that holds the list."),
    "code_example": _("It is a block of code, not a rule."),
    "another_file": _("It points to another file. Import that one too."),
    "about_the_list": _("It is about the list itself."),
    "needs_a_look": _(
        "It is an order, is doubtful or does not fit. Import it in Review to decide."
    ),
    "repeated": _("An earlier line says the same."),
    "no_room": _("There is no room for it. Stop using something else first."),
    "may_be_private": _("It may be too private to keep, so it is not ticked."),
    "removed_before": _("Something like it was removed from here before."),
    "needs_seal": _("Only its person can vouch for it or open it to all their assistants."),
    "bad_value": _("“%(field)s” is missing, too long or not a value that it can have."),
    "bad_agent": _("“agent” is missing or not a name. Give an agent for rows that name none."),
    "bad_moment": _("“%(field)s” is not a clear date. Write it like 2031-03-25."),
    "bad_flag": _("“%(field)s” must be true or false."),
    "no_such_agent": _("There is no agent of this name. Add it, then import the file again."),
    "no_such_scope": _("There is no scope of this name. Add it, then import the file again."),
    "memory_off": _("Its agent's memory is off. Switch it on, then import the file again."),
    "scope_not_writable": _("Its person and its agent must both be writers in its scope."),
    "not_in_use": _("It has expired, or was no longer in use."),
    "deactivated": _("Its person has been deactivated."),
    "changed_since": _("It was kept before, and has since been changed or retired."),
    "imported_before": _("It was imported before. Whatever has become of it since then stands."),
    "arrived_retired": _("It was out of use, and stays so."),
    "versions_refused": _("The gate refused some of its versions, which were left out."),
    "retires_shared_fact": _("It asks to retire a shared fact, which stays where it was."),
    "another_is_waiting": _("A proposal on the same subject is waiting. Import it again later."),
    "name_is_taken": _("One of this name is, or was, kept here already, and is left as it is."),
    "has_a_name": _("The person has a name here already."),
    "cancelled": _("The import was cancelled before this row."),
    "full": _("Its scope is full. Raise the limit in the policy, then import the file again."),
    "queue_full": _("Too many proposals are waiting. Import the file again once they are decided."),
}


@dataclass(frozen=True)
class Summary:
    counts: dict[str, int]  # By result, leaving out those with none.
    total: int
    done: int  # Of the stage that the import is in.
    doubtful: int  # Waiting rows that a person will have to confirm.
    people: int  # Whom the waiting rows are about.

    @property
    def waiting(self) -> int:
        return self.counts.get(RowResult.WAITING, 0)


@dataclass(frozen=True)
class Line:
    row: int
    result: RowResult
    codes: list[str]
    explanation: str
    kind: str
    part: int  # From 1, if its row was split into several facts.

    @property
    def label(self) -> str:
        return f"{self.row}.{self.part}" if self.part else str(self.row)

    @property
    def what(self) -> str:
        """Which kind of a download's entries it is. Other files hold facts alone."""
        kind = RowKind[self.kind.upper()]
        return "" if kind == RowKind.FACT else str(kind.label)


def imports(actor: Actor) -> QuerySet[Import]:
    actor.require_admin()
    return actor.tenant.imports.order_by("-created_at")


def with_counts(actor: Actor) -> QuerySet[Import]:
    kept = Q(rows__result__in=(RowResult.STORED, RowResult.UPDATED))
    return imports(actor).annotate(row_count=Count("rows"), kept_count=Count("rows", filter=kept))


def rows(actor: Actor, batch: Import) -> QuerySet[ImportRow]:
    actor.require_admin()
    return (
        actor.tenant.import_rows.filter(batch=batch)
        .defer("encrypted_content")
        .order_by("number", "part")
    )


def summary(actor: Actor, batch: Import) -> Summary:
    waiting = Q(result=RowResult.WAITING)
    found = rows(actor, batch).aggregate(
        **{result.value: Count("pk", filter=Q(result=result)) for result in RowResult},
        total=Count("pk"),
        checked=Count("pk", filter=Q(is_checked=True)),
        doubtful=Count("pk", filter=waiting & ~Q(reasons=[])),
        people=Count("person_key", distinct=True, filter=~Q(person_key="")),
    )
    is_checking = batch.status == ImportStatus.CHECKING
    return Summary(
        {result: found[result] for result in RowResult.values if found[result]},
        total=found["total"],
        done=found["checked"] if is_checking else found["total"] - found[RowResult.WAITING],
        doubtful=found["doubtful"],
        people=found["people"],
    )


def owner_question(batch: Import) -> str:
    question = _("%(columns)s may say whose each row is, but all would go to one person.")
    return question % {"columns": ", ".join(f"“{name}”" for name in batch.possible_owners)}


def report(listed: Iterable[ImportRow]) -> Iterator[Line]:
    for row in listed:
        reasons = [Reason(*fields) for fields in row.reasons]
        explanation = " ".join(dict.fromkeys(map(explain, reasons)))
        codes, kind = [reason.code for reason in reasons], RowKind(row.kind).name.lower()
        yield Line(row.number, RowResult(row.result), codes, explanation, kind, row.part)


def as_csv(lines: Iterable[Line]) -> str:
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(("row", "outcome", "reasons", "explanation", "kind", "part"))
    writer.writerows(
        (n.row, n.result.value, " ".join(n.codes), n.explanation, n.kind, n.part) for n in lines
    )
    return output.getvalue()


def explain(reason: Reason) -> str:
    code = reason.code
    if code == "bad_value" and reason.field in ("agent", "user"):
        code = f"bad_{reason.field}"
    elif code == "bad_value":
        match FactForm.base_fields.get(_NAMES.field(reason.field) or ""):
            case Moment():
                code = "bad_moment"
            case Flag():
                code = "bad_flag"
    if code in _EXPLANATIONS:
        return _EXPLANATIONS[code] % {"field": reason.field}
    return reason.for_person
