"""Retiring, bringing back, confirming and adjusting facts."""

from dataclasses import replace
from datetime import datetime
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import identity, scopes
from accounts.access.members import one
from accounts.actor import Actor
from accounts.errors import Conflict, Invalid
from accounts.models import Role
from accounts.modes import allowance
from audit import chain
from audit.vocabulary import Action
from facts.access import facts
from facts.actions import remember, versions
from facts.drafts import Draft, Outcome, Result
from facts.gate import capacity
from facts.models import Content, Evidence, Fact, FactIndex, Origin, Proposal, Retirement
from facts.reasons import Reason
from facts.review import proposing


def stop_using(actor: Actor, fact_id: UUID, *, version: int | None = None) -> Fact:
    """A person retires a fact. It can be brought back for 30 days."""
    with chain.writing(actor):
        fact = facts.managed_fact(actor, fact_id)
        fact.require_version(version)
        if fact.retired_at is None:
            versions.retire(actor, fact, Retirement.BY_PERSON)
        return fact


def forget(actor: Actor, fact_id: UUID, *, version: int | None = None) -> Outcome:
    """An agent retires a fact. A pinned one, or an approved shared one, needs approval."""
    with chain.writing(actor):
        actor = identity.current(actor)
        fact = facts.fact(actor, fact_id)
        fact.require_version(version)
        if not (allowed := allowance(actor)).learns:
            return Outcome(Result.REFUSED, (Reason(allowed.limit),))
        if not scopes.has_role(actor, fact.scope, Role.WRITER):
            return Outcome(Result.REFUSED, (Reason("scope_not_writable", "scope"),))
        if fact.pinned or (fact.vouched and not fact.scope.is_personal):
            return _propose_retirement(actor, fact)
        versions.retire(actor, fact, Retirement.BY_AGENT)
        return Outcome(Result.UPDATED)


def bring_back(
    actor: Actor, fact_id: UUID, *, version: int | None = None, words_of: int | None = None
) -> Outcome:
    """Bring back a retired or expired fact, through the gate.

    With `words_of`, bring back that version's words, credited to whoever they came from.
    """
    fact = facts.managed_fact(actor, fact_id)
    fact.require_version(version)
    if fact.retired_at and fact.retired_at + Fact.GRACE < timezone.now():
        raise Conflict(_("This was stopped more than 30 days ago, and cannot be brought back."))
    draft = Draft.changing(fact)
    if words_of is not None:
        past = one(fact.history.all(), version=words_of)
        credit = {name: getattr(past, name) for name in Content.PROVENANCE if name != "author"}
        draft = replace(
            draft,
            text=past.text,
            steps=tuple(past.steps),
            pitfalls=tuple(past.pitfalls),
            credit=credit | {"author": actor.tenant.people.filter(pk=past.author_id).first()},
        )
    return remember.remember(actor, draft)


def confirm(actor: Actor, fact_id: UUID, *, version: int | None = None) -> Fact:
    """Answer “Still true?” with yes."""
    with chain.writing(actor):
        fact = _live(facts.managed_fact(actor, fact_id))
        fact.require_version(version)
        fact.expires_at = max(fact.expires_at, capacity.expiry(fact))
        fact.confirmed_at, fact.vouched = timezone.now(), True
        versions.save_version(actor, fact, Action.FACT_RENEWED, reason="confirmed")
        versions.reopen_proposals(fact)
        FactIndex.objects.filter(fact=fact).update(author_left=False)
        return fact


def adjust(
    actor: Actor,
    fact_id: UUID,
    *,
    pinned: bool | None = None,
    all_agents: bool | None = None,
    expires_at: datetime | None = None,
    version: int | None = None,
) -> Fact:
    """A person changes how a fact is kept, and none of its words."""
    with chain.writing(actor):
        fact = _live(facts.managed_fact(actor, fact_id))
        fact.require_version(version)
        changed = []
        if pinned not in (None, fact.pinned):
            fact.pinned = bool(pinned)
            changed.append("pinned" if pinned else "unpinned")
        if all_agents not in (None, fact.all_agents):
            if not fact.scope.is_personal:
                raise Invalid("all_agents", _("Only a personal fact can be opened to all agents."))
            fact.all_agents, fact.vouched = bool(all_agents), True
            changed.append("opened" if all_agents else "closed")
        if expires_at:
            if expires_at <= timezone.now():
                raise Invalid("expires_at", _("Choose a date in the future."))
            fact.expires_at, fact.expiry_is_persons = capacity.expiry(fact, expires_at), True
            fact.confirmed_at, fact.vouched = timezone.now(), True
            changed.append("expiry_changed")
        if changed:
            versions.save_version(actor, fact, Action.FACT_UPDATED, reason=changed[0])
        return fact


def _propose_retirement(actor: Actor, fact: Fact) -> Outcome:
    reasons = (Reason("protected_fact"),)
    if actor.autonomous:
        return Outcome(Result.REFUSED, (Reason("needs_approval"), *reasons))
    proposal = proposal_about(actor, fact)
    proposal.retires = True
    if queued := proposing.enqueue(actor, proposal, reasons):
        return Outcome(Result.HELD, reasons, proposal=queued)
    return Outcome(Result.REFUSED, (Reason("queue_full"),))


def proposal_about(actor: Actor, fact: Fact) -> Proposal:
    """An unsaved proposal that puts a fact, as it stands, before its reviewers."""
    proposal = Proposal(
        tenant=actor.tenant, scope=fact.scope, fact=fact, author=actor.person, agent=actor.agent
    )
    proposal.take(fact, (*Content.WORDS, *Content.SETTINGS))
    proposal.origin, proposal.evidence = Origin.STATED, Evidence.REPORTED
    return proposal


def _live(fact: Fact) -> Fact:
    if not fact.is_live:
        raise Conflict(_("This is no longer in use. Bring it back first."))
    return fact
