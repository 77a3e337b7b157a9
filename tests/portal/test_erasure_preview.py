"""What a person chooses in the preview of an erasure."""

import pytest

from tests.facts.test_erase import say


@pytest.mark.parametrize("is_spared", [False, True])
def test_the_same_doubtful_words_are_one_choice(acme, is_spared):
    ana, portal = acme.token(), acme.portal()
    for name in "cd":
        say(ana, name, "Buy a Biscuit tin.")
    fact = ana.store("Has a dog named Biscuit.")
    [both] = portal.post("/portal/facts/erase", {"fact": fact}).context["doubtful"]
    form = {"fact": fact, "confirmed": "yes", "doubtful": both.key}
    portal.post("/portal/facts/erase", form | ({} if is_spared else {"erase": both.key}))
    assert acme.tenant.turns.count() == 2 * is_spared
