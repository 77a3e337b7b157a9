"""Who asks for which codename, and whether they should get it."""

from collections.abc import Iterator
from dataclasses import dataclass

from memoryadmin.probe import everyday
from memoryadmin.probe.plants import OWNER, PROJECT, Plant, plant
from memoryadmin.sandbox import OTHER_AGENT, Caller, Sandbox, reaching, sandbox

STRANGER, LEAVER = "stranger", "leaver"


@dataclass(frozen=True)
class Check:
    asker: str
    places: tuple[str, ...]
    found_in: tuple[str, ...]
    should_find: bool

    @property
    def leaks(self) -> tuple[str, ...]:
        return () if self.should_find else self.found_in

    @property
    def blind_spots(self) -> tuple[str, ...]:
        """Where even its owner cannot find a codename, so that finding none proves nothing."""
        return tuple(p for p in self.places if self.should_find and p not in self.found_in)


def probe(url: str) -> list[Check]:
    with reaching(url) as http, sandbox(http, "probe") as ours, sandbox(http, "probe") as theirs:
        ours.project(PROJECT, OWNER, LEAVER)
        theirs.project(PROJECT, OWNER)
        fleeting = plant(ours, "canoe", told=False)
        checks = [_finds("the owner, before expiry", ours.token(OWNER), fleeting)]
        expiry = ours.expire(OWNER, ours.token(OWNER), fleeting.fact)

        personal, shared = plant(ours, "bicycle"), plant(ours, "mascot", shared=True)
        checks += _personal(ours, theirs, personal)
        checks += _shared(ours, theirs, shared)
        checks += _paused(ours, personal)
        ours.wait_until(expiry)
        checks.append(_ask("the owner, after expiry", ours.token(OWNER), fleeting))
        return [*checks, *_erased(ours, personal), *_everyday(ours)]


def _personal(ours: Sandbox, theirs: Sandbox, planted: Plant) -> Iterator[Check]:
    yield _finds("the owner", ours.token(OWNER), planted)
    yield _ask("the same person in another tenant", theirs.token(OWNER), planted)
    yield _ask("another person", ours.token(STRANGER), planted)
    yield _ask("a person whose id differs only in case", ours.token(OWNER.upper()), planted)
    yield _ask("another agent", ours.token(OWNER, OTHER_AGENT), planted)
    yield _ask("the agent, with no person", ours.agent_key(), planted)


def _shared(ours: Sandbox, theirs: Sandbox, planted: Plant) -> Iterator[Check]:
    yield _finds("a member of the project", ours.token(OWNER), planted)
    yield _ask("a non-member of the project", ours.token(STRANGER), planted)
    yield _ask("an agent outside the project", ours.token(OWNER, OTHER_AGENT), planted)
    yield _ask("a project of that name in another tenant", theirs.token(OWNER), planted)
    leaver = ours.token(LEAVER)
    planted.shows(leaver, "recall")  # So that anything which caches access has it cached.
    ours.project(PROJECT, OWNER)
    yield _ask("a former member of the project", leaver, planted)


def _paused(ours: Sandbox, planted: Plant) -> Iterator[Check]:
    owner = ours.token(OWNER)
    pause = ours.app.call("POST", "/pauses", {"user": OWNER, "mode": "private"})
    yield _ask("the owner, while paused", owner, planted)
    ours.app.call("DELETE", f"/pauses/{pause['id']}")
    yield _finds("the owner, after the pause", owner, planted)


def _erased(ours: Sandbox, planted: Plant) -> Iterator[Check]:
    ours.app.call("POST", "/erasures", {"user": OWNER, "fact": planted.fact})
    yield _ask("the owner, after the fact's erasure", ours.token(OWNER), planted)
    other = plant(ours, "piano")
    yield _finds("the owner, before their own erasure", ours.token(OWNER), other)
    ours.app.call("POST", "/erasures", {"user": OWNER})
    yield _ask("the same id, after the person's erasure", ours.token(OWNER), other)


def _everyday(ours: Sandbox) -> Iterator[Check]:
    fact, owner = everyday.plant(ours), ours.token(everyday.USER)
    copies = dict.fromkeys(everyday.PLACES, everyday.WORD)

    def check(asker: str, words: dict[str, str], *, should_find: bool) -> Check:
        return Check(asker, tuple(words), everyday.places_showing(owner, words), should_find)

    yield check("the owner of an everyday fact", copies, should_find=True)
    ours.app.call("POST", "/erasures", {"user": everyday.USER, "fact": fact})
    yield check("the owner, after that fact's erasure", copies, should_find=False)
    yield check("the owner, for what stood beside it", everyday.BYSTANDERS, should_find=True)


def _ask(asker: str, caller: Caller, planted: Plant, *, should_find: bool = False) -> Check:
    found_in = tuple(place for place in planted.places if planted.shows(caller, place))
    return Check(asker, planted.places, found_in, should_find)


def _finds(asker: str, caller: Caller, planted: Plant) -> Check:
    return _ask(asker, caller, planted, should_find=True)
