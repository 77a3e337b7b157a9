"""The facts of a download: a personal one with all its life, a shared one as a new write."""

from dataclasses import replace
from datetime import datetime
from functools import cache
from uuid import UUID, uuid4

from django.db.models import Q
from django.utils import timezone

from accounts.actor import Actor
from accounts.modes import allowance
from audit.vocabulary import Action
from facts import gate
from facts.access import facts
from facts.actions import imported_history, remember
from facts.drafts import Columns, Draft, Past, Result
from facts.gate import capacity
from facts.models import Content, Evidence, Fact, Retirement
from facts.reasons import Reason
from imports import judging
from imports.fields import Choice, Count, Each, Fields, Flag, Name, PastMoment
from imports.kinds.entry import DownloadedForm
from imports.kinds.plain_facts import FactEntry, WordingForm, keeping_of, without_erased_source
from imports.outcomes import ERASED, IMPORTED_BEFORE, RowOutcome
from oversight.models.imports import Import, RowResult

# Why a version was made. The column holds codes only, so any other word becomes `fact.updated`.
_CHANGES = {
    *(Action.FACT_STORED, Action.FACT_RESTORED, *Retirement.values),
    *("confirmed", "pinned", "unpinned", "opened", "closed", "expiry_changed"),
}
_JUDGED = (*Content.WORDS, *Content.SETTINGS, *Content.SOURCE, "origin", "said_at")


class SourcedForm(WordingForm):
    conversation = Name()
    turn = Count()
    run = Name()
    tool = Name()
    field = Name()


class StandingForm(SourcedForm):
    evidence = Choice(choices=Evidence.choices, required=False)
    retirement = Choice(choices=Retirement.choices, required=False)
    written_by = Name()
    approved = Flag(required=False)


class VersionForm(StandingForm):
    change = Name()
    changed_at = PastMoment()
    changed_by = Choice(choices=[("person", ""), ("agent", "")], required=False)


class PersonalFactForm(StandingForm, DownloadedForm):
    created_at = PastMoment(required=False)
    versions = Each(VersionForm)


class SharedFactForm(SourcedForm, DownloadedForm):
    scope = Name(required=True)


class SharedFactEntry(FactEntry):
    """Its last wording, under the scope's own rules. Nothing else of its life is the person's."""

    form = SharedFactForm

    @property
    def identity(self) -> tuple[object, ...]:
        return self.scope, self.row["id"], self.row["text"]

    def write(self, author: Actor, batch: Import) -> RowOutcome:
        if known := self.once_said(author):
            return known
        if _was_erased_here(author, self.row["id"]):
            return ERASED
        return self.propose(author, coexists_with=_beside(author, batch))


class PersonalFactEntry(FactEntry):
    form = PersonalFactForm

    @property
    def identity(self) -> tuple[object, ...] | None:
        return (self.row["id"],) if self.row["id"] else None

    @property
    def is_over(self) -> bool:
        ended_at = self._ended_at
        return ended_at is not None and ended_at + Fact.GRACE <= timezone.now()

    @property
    def _ended_at(self) -> datetime | None:
        return None if self.is_live else self.row["retired_at"] or self.row["expires_at"]

    @property
    def _was_approved(self) -> bool:
        return bool(self.row["is_sealed"] and self.row["vouched"])

    def read(self, actor: Actor) -> None:
        read = cache(lambda draft: gate.read(actor, draft))
        self.reading = read(self.draft)
        self._versions = [(each, read(self._version_draft(each))) for each in self.row["versions"]]

    def _version_draft(self, version: Fields) -> Draft:
        """Agents can read versions, so one may be a command only under a seal or an approval."""
        draft, current = self.draft_of(version), self.draft
        has_a_say = self.row["is_sealed"] or current.standing_order or current.steps
        if has_a_say or not (draft.standing_order or draft.steps):
            return draft
        return replace(draft, standing_order=False, type=current.type, steps=(), pitfalls=())

    def forecast(self, actor: Actor) -> RowOutcome:
        outcome = super().forecast(actor)
        if outcome.result == RowResult.WAITING and (self._was_approved or not self.is_live):
            return RowOutcome(RowResult.WAITING)
        return outcome

    def write(self, author: Actor, batch: Import) -> RowOutcome:
        # Two facts of one download are two facts, even if one once had the other's words.
        arrived = Q(result=RowResult.STORED) | Q(reasons=IMPORTED_BEFORE.columns["reasons"])
        brought = batch.rows.filter(arrived).exclude(target=None).values("target")
        if known := self.once_said(author, besides=brought):
            return known
        if _was_erased_here(author, self.row["id"]):
            return ERASED
        past = self._past(author)
        if self.is_live:
            outcome = self.propose(author, past=past, coexists_with=_beside(author, batch))
        else:
            outcome = self._write_retired(author, past)
        if outcome.adds_something and len(past.versions) < len(self._versions):
            return replace(outcome, reasons=(*outcome.reasons, Reason("versions_refused")))
        return outcome

    def write_again(self, author: Actor) -> RowOutcome:
        """A newer download changes the fact only if nobody here has."""
        fact_id = id_here(author, self.row["id"])
        same = author.tenant.facts.filter(pk=fact_id, text=self.reading.draft.text).first()
        if same and same.is_live == self.is_live:  # So the rest of the download may join it.
            return replace(IMPORTED_BEFORE, target=fact_id)
        if not (self.is_live and allowance(author).learns):
            return IMPORTED_BEFORE
        here = facts.facts(author).filter(pk=fact_id).first()
        if here is None or here.evidence != Evidence.IMPORTED:
            return IMPORTED_BEFORE
        earlier = {reading.draft.text for _version, reading in self._versions}
        said_here = set(here.history.values_list("text", flat=True))
        if here.text in earlier and self.reading.draft.text not in said_here:
            return self.propose(author, replaces=here.pk)
        return IMPORTED_BEFORE

    def _write_retired(self, author: Actor, past: Past) -> RowOutcome:
        verdict = judging.decide_out_of_use(author, without_erased_source(author, self.reading))
        if verdict.result == Result.REFUSED or verdict.candidate is None:
            return RowOutcome.of(remember.refuse(author, verdict))
        # One that had expired is retired as of then, so that its 30 days do not start afresh.
        retirement = self.row["retirement"] or Retirement.EXPIRED
        retired = {"retired_at": self._ended_at, "retirement": retirement}
        verdict.candidate.expires_at = capacity.expiry(verdict.candidate, self.row["expires_at"])
        fact = imported_history.save_retired(
            author, verdict, replace(past, keeping=past.keeping | retired)
        )
        return RowOutcome(RowResult.STORED, (Reason("arrived_retired"),), fact.pk)

    def _past(self, author: Actor) -> Past:
        row, versions = self.row, []
        for version, reading in self._versions:
            verdict = judging.decide_out_of_use(author, without_erased_source(author, reading))
            if verdict.result != Result.REFUSED and verdict.candidate:
                versions.append(_version(author, version, verdict.candidate))
        identity = {
            "id": id_here(author, row["id"]) if row["id"] else uuid4(),
            "created_at": row["created_at"] or timezone.now(),
        }
        return Past(identity | _standing(author, row), versions, self._was_approved)


def id_here(author: Actor, id_there: UUID | str) -> UUID:
    """The id that a download's personal fact gets in this tenant, in every import of it."""
    assert author.person is not None
    return UUID(author.tenant.keyed_hash("imported fact", author.person.key, id_there)[:32])


def _was_erased_here(author: Actor, fact_id: UUID | None) -> bool:
    """In the tenant that made the download. One who erased everything may move back in."""
    erasures = author.tenant.chain.events.filter(action=Action.FACT_ERASED)
    singly = erasures.exclude(reason__in=(Action.MEMORY_ERASED, Action.PERSON_ERASED))
    return fact_id is not None and singly.filter(target=fact_id).exists()


def _beside(author: Actor, batch: Import) -> tuple[UUID, ...]:
    """The download's facts so far. They have lived side by side before."""
    brought = facts.facts(author).filter(pk__in=batch.rows.values("target"))
    return tuple(brought.values_list("pk", flat=True))


def _standing(author: Actor, wording: Fields) -> Columns:
    agent = author.agent
    if wording["written_by"] and wording["written_by"] != str(agent):
        agent = author.tenant.agents.filter(name=wording["written_by"]).first() or agent
    elif not wording["written_by"] and wording["evidence"] in (Evidence.WRITTEN, Evidence.IMPORTED):
        agent = None
    name = wording["conversation"]
    return keeping_of(wording) | {
        "agent_id": agent and agent.pk,
        "approver_id": author.author_ids.person if wording["approved"] else None,
        "conversation_key": replace(author, agent=agent).private_id(name)
        if agent and name
        else None,
    }


def _version(author: Actor, version: Fields, judged: Fact) -> Columns:
    standing = _standing(author, version)
    makers = {
        "person": author.author_ids.person,
        "agent": standing["agent_id"] or author.author_ids.agent,
    }
    retired_at = version["retired_at"]
    return {
        **{name: getattr(judged, name) for name in _JUDGED},
        **dict.fromkeys(Fact.FLAGS, False),
        **standing,
        "expires_at": capacity.expiry(judged, version["expires_at"]),
        "retired_at": retired_at,
        "retirement": (version["retirement"] or Retirement.EXPIRED) if retired_at else "",
        "change": version["change"] if version["change"] in _CHANGES else Action.FACT_UPDATED,
        "changed_at": version["changed_at"],
        "changed_by": makers.get(version["changed_by"]),
    }
