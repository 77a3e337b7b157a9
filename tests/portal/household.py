"""Ways to fill a person's memory, and to read a portal page as they would."""

import html
import re
from uuid import UUID

from django.urls import reverse
from django.utils.html import strip_tags

from audit.vocabulary import Via
from oversight.actions.reading import record_reading
from tests.world import ok

SPANISH = "Prefers replies in Spanish."
METRIC = "Uses metric units."
BRIEF = "Always answer in short paragraphs."


def at(name, *args, **query):
    return reverse(f"portal:{name}", args=args, query=query)


def words(response):
    """The visible text of a page's main part."""
    assert response.status_code == 200, response.status_code
    main = response.text.partition("<main")[2].partition(">")[2].partition("</main>")[0]
    return " ".join(html.unescape(strip_tags(main)).split())


def undo_address(response):
    form = r'action="([^"]+)">(?:\s*<input[^>]+>)+\s*<button[^>]+>Undo'
    return html.unescape(re.search(form, response.text)[1])


def converse(agent, name, *texts):
    """The id of a conversation in which the person and the assistant take turns."""
    for number, text in enumerate(texts):
        role = "assistant" if number % 2 else "user"
        ok(agent.post(f"/conversations/{name}/turns", {"role": role, "text": text}))
    return agent.actor.private_id(name)


def said_spanish(agent, name="chat"):
    """The ids of a conversation, and of a fact that was checked against it."""
    talk = converse(agent, name, "I prefer replies in Spanish, please.", "Of course.")
    return talk, UUID(agent.store(SPANISH, source={"conversation": name, "turn": 1}))


def share(world, text, scope="team", user="ana", **fields):
    proposal = world.token(user).propose(text, scope=scope, **fields)
    return ok(world.decide(proposal, "rita"))["fact"]["id"]


def officer(world):
    world.staff("cora", compliance=True)
    return world.actor("cora", Via.COMPLIANCE)


def look_at(world, user, reason):
    record_reading(officer(world), [world.person(user).pk], reason, of="facts")
