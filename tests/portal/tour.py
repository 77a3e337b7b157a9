"""A memory with some of everything, and the address of every page that shows it."""

from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from accounts.actions import credentials, pauses
from accounts.modes import Mode
from facts.actions import lifetime
from facts.actions.remember import remember
from facts.drafts import Draft
from facts.erasure import erase
from facts.models import Dispute, FactType
from tests.portal.household import at, converse, look_at, said_spanish, share


class Tour:
    def __init__(self, world, mark=""):
        """`mark` is put into each text that a person or an agent may write."""
        self.world, self.mark, self.rounds = world, mark, 0
        self.agent, self.person = world.token("ana"), world.actor("ana")
        self.talk, self.fact = said_spanish(self.agent)
        self.grow()

    def grow(self):
        """Add one more row of each kind."""
        self.rounds += 1
        world, person, label = self.world, self.person, f"number {self.rounds}{self.mark}"
        assistant = world.agent(f"assistant-{self.rounds}")
        agent = world.token("ana", assistant.name)

        def add(text, **fields):
            return remember(person, Draft(f"{text} {label}", agent=assistant, **fields)).fact.pk

        remember(person, Draft(f"Prefers replies in Spanish, style {label}", replaces=self.fact))
        lifetime.adjust(person, self.fact, all_agents=True)
        assert agent.recall("Should replies be in Spanish?")
        self.receipt = erase.erase_fact(person, add("Plays chess at board")).pk
        self.stopped = lifetime.stop_using(person, add("Likes tea blend")).pk
        self.procedure = add("Planning trip", type=FactType.PROCEDURE, steps=(f"Ask {label}",))
        Dispute.objects.create(fact_id=add("Cycles on route"))
        contested = add("Sits at desk")
        source = {"run": "r", "quote": f"as I said, {label}"}
        self.proposal = agent.propose(
            f"Always use tone {label}", standing_order=True, source=source
        )
        Dispute.objects.create(fact_id=contested, proposal_id=UUID(self.proposal))

        group = world.scope(f"group-{self.rounds}").name
        self.shared = share(world, f"The team meets in room {label}", scope=group)
        self.agent.propose(f"The team writes docs in style {label}", scope=group)
        converse(self.agent, "chat", f"Hello {label}", f"Welcome {label}")
        converse(agent, "another", f"Hello {label}")
        look_at(world, "ana", f"Request {label}")
        issued = credentials.issue_desktop_token(person, assistant, name=f"Laptop {label}")
        self.connection = issued.credential.pk
        until = timezone.now() + timedelta(days=2)
        pauses.pause(person, person.person, Mode.READ_ONLY, agent=assistant, until=until)

    @property
    def pages(self):
        lists = ("home", "stopped", "shared", "waiting", "conversations", "looks", "data")
        forms = ("add", "add-procedure", "pause", "connections", "erase-everything")
        return {name: at(name) for name in (*lists, *forms)} | {
            "fact": at("fact", self.fact),
            "stopped fact": at("fact", self.stopped),
            "shared fact": at("fact", self.shared),
            "procedure": at("fact", self.procedure),
            "correct": at("correct", self.fact),
            "expiry": at("expiry", self.fact),
            "reword": at("reword", self.proposal),
            "erase-facts": at("erase-facts", fact=self.fact),
            "conversation": at("conversation", self.talk),
            "erase-conversation": at("erase-conversation", self.talk),
            "make-private": at("make-private", self.talk),
            "disconnect": at("disconnect", self.connection),
            "receipt": at("receipt", self.receipt),
        }
