"""The search by meaning that follows an erasure by record. No lock is held while it reads.

It is stored before it starts, so a crash loses nothing. If it cannot finish within its request,
because it is large or the models are missing, the conversations that it has yet to read are hidden
and a job finishes it.
"""

import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from uuid import UUID

from django.db.models import Max, QuerySet
from django.utils import timezone

from accounts import encryption
from accounts.actor import Actor
from accounts.models import Tenant
from audit import chain
from audit.vocabulary import Action
from conversations.models import Unsearched
from facts.erasure import deleting, sweeps, texts
from facts.erasure.matching import READINGS_TO_LOAD, Budget, Matcher, OutOfTime
from facts.erasure.stores import Sweep, ids_of
from facts.erasure.texts import Passage, Sought, Wording
from facts.models import Erasure, FactIndex, Search
from facts.reader import reader
from jobs.running import job
from jobs.sending import wake
from sentences.gist import RELATIONS, gist

IN_A_REQUEST = 500
IN_A_TASK = 1000
# A scope's preview shows only counts. A fact's shows the passages, so it reads as far as a request.
IN_A_SCOPES_PREVIEW = 50
# For this long a search belongs to whoever began it. Two at once would do no harm.
LEASE = timedelta(seconds=30)


def preview(sweep: Sweep) -> bool:
    """Add to the sweep what its search would find. False if some is left for the erasure."""
    budget = Budget(IN_A_SCOPES_PREVIEW if sweep.action == Action.SCOPE_ERASED else IN_A_REQUEST)
    found, is_whole = [], not sweep.sought or reader().models is not None
    try:
        for sought in (each for each in sweep.sought if each.wordings):
            budget.expect(READINGS_TO_LOAD * len(sought.owners))
            for person in sought.owners:
                matcher = Matcher(sweep.tenant, sought, person, timezone.now(), budget)
                for wording in sought.wordings:
                    found += matcher.find(wording)
    except OutOfTime:
        is_whole = False
    by_record = (sweep.facts, sweep.versions, sweep.proposals) if found else ()
    going = {pk for rows in by_record for pk in ids_of(rows)}
    sweeps.add_passages(sweep, [each for each in _distinct(found) if each.row not in going])
    return is_whole


def begin(actor: Actor, erasure: Erasure, sweep: Sweep, spared: Collection[str]) -> None:
    """Store the sweep's searches, to run as soon as the caller lets go of the lock."""
    searches = [_store(erasure, sought, spared) for sought in sweep.sought if sought.wordings]
    if searches:
        chain.after_unlocking(actor, lambda: run(actor, erasure, searches))


def widen(erasure: Erasure, sweep: Sweep, spared: Collection[str]) -> None:
    """Add the sweep's wordings and people to the erasure's stored search of each scope."""
    for sought in (each for each in sweep.sought if each.wordings):
        wordings, people = dict(sought.wordings), set(sought.people)
        for earlier in erasure.searches.filter(scope_id=sought.scope):
            for text, is_statement in _sought(earlier).wordings:
                wordings[text] = is_statement or wordings.get(text, False)
            people.update(filter(None, _waiting(earlier).values_list("person", flat=True)))
            _waiting(earlier).delete()
            earlier.delete()
        both = list(map(Wording._make, wordings.items()))
        _store(erasure, replace(sought, wordings=both, people=people), spared)


def run(actor: Actor, erasure: Erasure, searches: Collection[Search]) -> None:
    """Search for as long as a request may, and leave the rest to a job."""
    budget = Budget(IN_A_REQUEST)
    try:
        for search in searches:
            _run(actor, search, budget)
    finally:
        for search in searches:
            _leave_or_close(actor, search)
    erasure.refresh_from_db()


def due() -> QuerySet[Search]:
    return Search.across_tenants.filter(due_at__lte=timezone.now()).order_by("due_at")


@job(threads=2, per_tenant=1)
def continue_search(tenant_id: UUID, search_id: str) -> bool:
    search = Search.across_tenants.filter(pk=search_id).select_related("tenant").first()
    if search is None:
        return False
    actor = Actor.system(search.tenant)
    if _waiting(search).filter(is_hidden=False).exists():
        _hide(actor, search)
    if _waiting(search).exists():  # Otherwise its people have been erased.
        if reader().models is None:
            return False  # It stays due.
        _run(actor, search, Budget(IN_A_TASK, is_strict=False))
    if _waiting(search).exists():
        return True
    _leave_or_close(actor, search)
    return False


def _store(erasure: Erasure, sought: Sought, spared: Collection[str]) -> Search:
    tenant, now = erasure.tenant, timezone.now()
    assert tenant is not None
    search = tenant.searches.create(
        erasure=erasure,
        scope_id=sought.scope,
        is_personal=sought.is_personal,
        encrypted_wordings=encryption.encrypt(json.dumps(sought.wordings)),
        spared=sorted(spared),
        steps=len(sought.wordings) * len(sought.owners),
        due_at=now + LEASE,
    )
    # Another host's clock may be ahead of ours.
    latest = tenant.conversations.filter(person__in=sought.people).aggregate(at=Max("active_at"))[
        "at"
    ]
    Unsearched.across_tenants.bulk_create(
        Unsearched(
            tenant=tenant,
            search_id=search.pk,
            person_id=person,
            before=max(now, (latest or now) + timedelta(milliseconds=50)),
            steps_left=len(sought.wordings),
        )
        for person in sought.owners
    )
    return search


def _run(actor: Actor, search: Search, budget: Budget) -> None:
    sought = _sought(search)
    with suppress(OutOfTime):
        if reader().models is None:  # Exact words can go now, and each step stays to be done.
            for waiting in _waiting(search):
                _search_one(actor, search, sought, waiting, budget, counts_as_done=False)
        while reader().models and (next_up := _waiting(search).first()):
            budget.require_some()
            _search_one(actor, search, sought, next_up, budget, counts_as_done=True)


def _search_one(
    actor: Actor,
    search: Search,
    sought: Sought,
    waiting: Unsearched,
    budget: Budget,
    *,
    counts_as_done: bool,
) -> None:
    """Read one person's texts for as many wordings as the budget allows, and erase the finds."""
    tenant, person = search.tenant, waiting.person_id
    revisions = _revisions(search, person)
    matcher = Matcher(tenant, sought, person, waiting.before, budget)
    found, left = [], waiting.steps_left
    with suppress(OutOfTime):
        for wording in sought.wordings[-left:]:
            found += matcher.find(wording)
            left -= 1
            budget.require_some()
    going = [p for p in _distinct(found) if not (p.is_doubtful and p.key in search.spared)]
    with chain.writing(actor):
        if going:
            sweep = Sweep(tenant, Action.FACT_ERASED, search.erasure.target)
            sweeps.add_passages(sweep, going)
            now = _revisions(search, person)
            touched = {*sweep.summaries.values_list("pk", flat=True), *(p.row for p in going)}
            # A state or summary written meanwhile may have a new copy, so it is read again.
            counts_as_done &= all(now.get(pk) == revisions.get(pk) for pk in touched)
            deleting.carry_on(actor, search.erasure_id, sweep)
        if counts_as_done:
            this = _waiting(search).filter(pk=waiting.pk)
            this.update(steps_left=left) if left else this.delete()
    budget.require_some()


def _leave_or_close(actor: Actor, search: Search) -> None:
    """Leave what is unfinished, hidden, to a job. Otherwise forget the wordings."""
    if _waiting(search).exists():
        _hide(actor, search)
        search.tenant.searches.filter(pk=search.pk).update(due_at=timezone.now())
        wake("facts.tasks.search_for_copies")
        return
    with chain.writing(actor):
        for erasure in search.tenant.erasures.filter(searches=search.pk):
            deleting.save_receipt(erasure)  # The wordings must leave SQLite's files too.
        search.tenant.searches.filter(pk=search.pk).delete()
        release_withheld(search.tenant)


def release_withheld(tenant: Tenant) -> None:
    """Give agents back the facts of people for whom no erasure is at work any longer."""
    withheld = FactIndex.objects.filter(is_withheld=True)
    if ids := list(withheld.values_list("pk", flat=True)):
        personal = tenant.facts.filter(pk__in=ids, scope__person__isnull=False)
        free = personal.filter(scope__person__unsearched=None)
        withheld.filter(fact__in=free).update(is_withheld=False)


def _hide(actor: Actor, search: Search) -> None:
    """Hide the conversations, and keep from agents the facts that may turn out to be copies."""
    shown = _waiting(search).filter(is_hidden=False)
    sought, suspects = _sought(search), []
    words = {word for wording in sought.wordings for word in gist(wording.text)} - RELATIONS
    for person in shown.values_list("person", flat=True) if sought.is_personal else ():
        others = texts.other_facts(search.tenant, sought, person)
        suspects += [fact.pk for fact in others if words & gist(fact.text)]
    with chain.writing(actor):
        if shown.update(is_hidden=True):
            FactIndex.objects.filter(fact__in=suspects).update(is_withheld=True)


def _sought(search: Search) -> Sought:
    wordings = json.loads(encryption.decrypt(search.encrypted_wordings))
    return Sought(search.scope_id, search.is_personal, list(map(Wording._make, wordings)))


def _waiting(search: Search) -> QuerySet[Unsearched]:
    return search.tenant.unsearched.filter(search_id=search.pk)


def _revisions(search: Search, person: UUID | None) -> dict[UUID, object]:
    theirs = search.tenant.conversations.filter(texts.owned_by(search.tenant, person))
    return {pk: rest for pk, *rest in theirs.values_list("pk", "revision", "summarised_at")}


def _distinct(passages: Iterable[Passage]) -> list[Passage]:
    """A passage that is a clear copy of one wording is not in doubt."""
    doubtful_first = sorted(passages, key=lambda passage: not passage.is_doubtful)
    return list({(passage.store, passage.key): passage for passage in doubtful_first}.values())
