"""An erasure reaches the rows of imports that have not finished."""

from django.db.models import QuerySet
from django.dispatch import receiver

from accounts.models import Tenant
from audit.vocabulary import Action
from facts.models import Erasure, Fact
from facts.signals import erasing
from oversight.imports.actions import settle
from oversight.imports.writing import RowOutcome
from oversight.models.imports import ImportRow, RowResult
from sentences.echoes import Echoes


@receiver(erasing)
def drop_waiting_rows(erasure: Erasure, preview: bool, **signal: object) -> dict[str, int]:
    assert erasure.tenant is not None
    rows = _reached(erasure, erasure.tenant)
    erased = RowOutcome.because(RowResult.REFUSED, "erased")
    count = rows.count() if preview else settle(rows, erased)
    return {"import_rows": count} if count else {}


def _reached(erasure: Erasure, tenant: Tenant) -> QuerySet[ImportRow]:
    waiting = tenant.import_rows.filter(result=RowResult.WAITING)
    match erasure.action:
        case Action.TENANT_ERASED:
            return waiting
        case Action.PERSON_ERASED | Action.MEMORY_ERASED:
            return waiting.filter(person_key=erasure.person_key)
        case Action.SCOPE_ERASED:
            return waiting.filter(scope_id=erasure.target)
        case Action.FACT_ERASED if erasure.person_key:
            return _repeating(waiting.filter(person_key=erasure.person_key), erasure)
        case Action.FACT_ERASED:
            return _repeating(waiting.filter(scope_id__in=erasure.reach["scopes"]), erasure)
    return waiting.none()


def _repeating(rows: QuerySet[ImportRow], erasure: Erasure) -> QuerySet[ImportRow]:
    if not (nearby := list(rows)):
        return rows.none()
    wordings = set(Fact.history.filter(id=erasure.target).values_list("text", flat=True))
    echoes = Echoes(wordings, rare_words=False, vocabulary=None)
    found = [row.pk for row in nearby if any(echoes.found_in(str(v)) for v in row.content.values())]
    return rows.filter(pk__in=found)
