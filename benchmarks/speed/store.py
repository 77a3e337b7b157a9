"""A tenant that can grow. Its rows are copies of real ones, so that no model has to read them."""

from copy import copy
from functools import cache
from itertools import count
from uuid import uuid4

from django.db import connection
from django.test import Client

from accounts.models import Agent, Grant, Person, Role, Scope, User
from audit import chain
from audit.vocabulary import Action
from benchmarks.speed.sample import QUERIES, TEXTS
from conversations.models import Conversation, Turn
from conversations.redaction import Redacted
from facts.actions import versions
from facts.models import Fact, FactIndex, Proposal, Recall
from facts.reader import reader
from tests.routes.scene import Scene
from tests.world import ok

# The usual size. Ana is the person whose pages and requests are timed.
PEOPLE, FACTS_OF_OTHERS = 100, 10
FACTS_OF_ANA, SHARED_FACTS, PROPOSALS = 50, 90, 15
CONVERSATIONS, TURNS_EACH = 20, 30
EVENTS = RECALLS = 3000

_numbers = count()
_read = cache(lambda text: reader().read(text).to_bytes())
_redacted = cache(Redacted.of)


class Store(Scene):
    def __init__(self, slug: str) -> None:
        super().__init__(slug)
        self.scale = 0
        self._callers: dict[str, Client] = {}
        caps = {"personal_cap": 1000, "shared_cap": 1000, "proposal_cap": 200}
        ok(self.app.put("/policy", caps))
        self.helper = self.tenant.agents.get()
        self.original = self.tenant.facts.select_related("index", "scope").get(pk=self.fact)
        assert all((self.shared_fact, self.personal_proposal, self.procedure))
        self.held = self.tenant.proposals.get(pk=self.shared_proposal)

    def caller(self, role: str) -> Client:
        if role not in self._callers:
            self._callers[role] = super().caller(role)
        return self._callers[role]

    def grow(self, scale: int) -> None:
        """To this many times the usual size."""
        more, self.scale = scale - self.scale, scale
        self.add_people(more * PEOPLE, FACTS_OF_OTHERS)
        self.add_facts([self.original.scope], more * FACTS_OF_ANA)
        self.add_facts([self.team], more * SHARED_FACTS)
        self.add_proposals(more * PROPOSALS)
        self._add_conversations(more * CONVERSATIONS, more * RECALLS)
        with chain.writing(actor := self.ana.actor):
            for _ in range(scale * EVENTS - self.tenant.chain.events.count()):
                chain.record(actor, Action.FACT_REFUSED, subject=actor.person.pk, reason="secret")
        if connection.vendor == "postgresql":  # As autovacuum soon would.
            connection.cursor().execute("ANALYZE")

    def name(self) -> str:
        return f"n{next(_numbers)}"

    def add_people(self, how_many: int, facts_each: int) -> list[Person]:
        """Each reads the team's scope, and has facts of their own."""
        users = User.objects.bulk_create(User() for _ in range(how_many))
        people = Person.across_tenants.bulk_create(
            Person(
                user=user, tenant=self.tenant, external_id=name, key=self.tenant.person_key(name)
            )
            for user, name in ((user, self.name()) for user in users)
        )
        grant = self.team.grants.filter(permission__codename=Role.READER.permission).first()
        Grant.objects.bulk_create(_copy(grant, id=None, user=user) for user in users)
        scopes = [_copy(self.original.scope, person=person) for person in people]
        self.add_facts(Scope.across_tenants.bulk_create(scopes), facts_each)
        return people

    def add_facts(self, scopes: list[Scope], each: int, agent: Agent | None = None) -> list[Fact]:
        actor = (self.token(agent=agent.name) if agent else self.ana).actor
        facts, indexes = [], []
        for scope in scopes:
            for number in (next(_numbers) for _ in range(each)):
                text, author = TEXTS[number % len(TEXTS)], scope.person_id or actor.person.pk
                own = {"text": f"{text[:-1]} ({number}).", "author_id": author}
                facts.append(_copy(self.original, scope=scope, agent=actor.agent, **own))
                indexes.append(_copy(self.original.index, fact=facts[-1], sentence=_read(text)))
        with chain.writing(actor):
            Fact.across_tenants.bulk_create(facts)
            Fact.history.bulk_history_create(facts)
            FactIndex.objects.bulk_create(indexes)
            for fact in facts:
                versions.record(actor, fact, Action.FACT_STORED)
        return facts

    def add_proposals(self, how_many: int) -> list[Proposal]:
        texts = (f"The team's room {next(_numbers)} has a whiteboard." for _ in range(how_many))
        return Proposal.across_tenants.bulk_create(_copy(self.held, text=text) for text in texts)

    def _add_conversations(self, how_many: int, recalls: int) -> None:
        actor, names = self.ana.actor, [self.name() for _ in range(how_many)]
        owners = {"tenant": self.tenant, "person": actor.person, "agent": self.helper}
        talks = Conversation.across_tenants.bulk_create(
            Conversation(pk=actor.private_id(name), name=name, turn_count=TURNS_EACH, **owners)
            for name in names
        )
        self.conversation = names[0]
        Turn.across_tenants.bulk_create(
            Turn(
                tenant=self.tenant,
                conversation=talk,
                number=number,
                role="user" if number % 2 else "assistant",
                text=(said := _redacted(QUERIES[next(_numbers) % len(QUERIES)])).text,
                words=said.words,
                tokens=said.tokens,
            )
            for talk in talks
            for number in range(1, TURNS_EACH + 1)
        )
        given = ok(self.ana.post("/recall", {"query": "What do they eat?"}))["id"]
        record = self.tenant.recalls.get(pk=given)
        Recall.across_tenants.bulk_create(
            _copy(record, conversation_id=talks[at % how_many].pk) for at in range(recalls)
        )


def _copy(row, **changes):
    row = copy(row)
    row._state.adding = True
    for name, value in ({"pk": uuid4()} | changes).items():
        setattr(row, name, value)
    return row
