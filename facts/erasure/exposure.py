"""Who was given something from a scope, and in which conversations, as the recall records tell."""

from collections.abc import Collection, Iterator
from datetime import datetime
from uuid import UUID

from django.db.models import Max, Min, Q, QuerySet
from django.utils import timezone

from accounts.access import scopes
from accounts.models import Scope, ScopeKind, Tenant, by_age
from conversations.actions import freshness
from conversations.models import Conversation
from facts.models import Recall


def belonging_to(people: Collection[UUID], *, and_jobs_of: Tenant | None) -> Q:
    """These people's rows. What a tenant's agents do by their own keys belongs to no person."""
    agents = list(and_jobs_of.agents.values_list("pk", flat=True)) if and_jobs_of else []
    return Q(person__in=people) | Q(person=None, agent__in=agents)


def recalls_open_to(scope: Scope) -> QuerySet[Recall]:
    """The recalls of everyone who has ever been able to read the scope."""
    if scope.kind == ScopeKind.TENANT:
        return by_age(Recall, scope.tenant)
    if scope.person_id:
        return scope.tenant.recalls.filter(person=scope.person_id)
    readers = belonging_to(scopes.ever_granted(scope), and_jobs_of=scope.tenant)
    return scope.tenant.recalls.filter(readers)


class Exposure:
    """What some recalls reached. One that named no conversation may have fed any of its agent's."""

    def __init__(self, tenant: Tenant, recalls: QuerySet[Recall]) -> None:
        self.tenant = tenant
        grouped = recalls.values_list("person", "agent", "conversation_id")
        self._given = list(grouped.annotate(first=Min("created_at"), last=Max("created_at")))
        self.people = {person for person, *_ in self._given if person}
        self.last_given: dict[UUID, datetime] = {
            key: last for _, _, key, _, last in self._given if key
        }
        self.fed = set(self.last_given)  # The conversations whose summary may hold it.
        self.readers: set[UUID] = set()  # Others, whose agent may be writing it into one.
        self._maybe_given: dict[UUID, datetime] = {}

        unnamed = {
            (p, agent): (first, last) for p, agent, key, first, last in self._given if not key
        }
        people = {person for person, _ in unnamed if person}
        jobs = tenant if any(person is None for person, _ in unnamed) else None
        theirs = tenant.conversations.filter(belonging_to(people, and_jobs_of=jobs))
        for row in theirs.only("tenant", "person", "agent", "active_at", "summarised_at"):
            if times := unnamed.get((row.person_id, row.agent_id)):
                went_on = max(row.active_at, row.summarised_at or row.active_at) >= times[0]
                (self.fed if went_on else self.readers).add(row.pk)
                if row.active_at > timezone.now() - freshness.LONGEST_REPLY:
                    self._maybe_given[row.pk] = times[1]
        self.readers -= self.fed

    @property
    def latest(self) -> set[tuple[object, ...]]:
        """Each person, agent and conversation, with the time of its last recall."""
        return {(*whose, last) for *whose, _first, last in self._given}

    def stop_writers(self) -> None:
        """Refuse the summaries, states and replies that are being written from these recalls."""
        Conversation.across_tenants.bulk_create(self._not_begun())
        conversations = self.tenant.conversations
        freshness.require_rereading(conversations.filter(pk__in=self.fed | self.readers))
        freshness.drop_replies_to(conversations.all(), given_at=self.last_given)
        freshness.drop_replies_to(conversations.all(), given_at=self._maybe_given, if_asked=True)

    def _not_begun(self) -> Iterator[Conversation]:
        """A conversation is first stored with its first turn, which may come after its recall."""
        tenant = self.tenant
        begun = set(
            tenant.conversations.filter(pk__in=self.last_given).values_list("pk", flat=True)
        )
        recently = timezone.now() - freshness.LONGEST_WRITING
        for person, agent, key, _, last in self._given:
            is_due = key and key not in begun and last > recently
            if is_due and (person is None or tenant.people.filter(pk=person).exists()):
                yield Conversation(pk=key, tenant=tenant, person_id=person, agent_id=agent)
