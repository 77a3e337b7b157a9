import pytest

from tests.signin.peers import OpenIdProvider, Peer
from tests.world import ok


@pytest.fixture
def loopback_allowed(settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True


@pytest.fixture
def endpoint(loopback_allowed):
    with Peer() as peer:
        yield peer


@pytest.fixture
def provider(acme, loopback_allowed):
    with OpenIdProvider() as peer:
        ok(acme.app.put("/provider", peer.settings))
        acme.person("ana")
        yield peer


@pytest.fixture
def globex_provider(globex, loopback_allowed):
    with OpenIdProvider() as peer:
        ok(globex.app.put("/provider", peer.settings | {"admits_new_people": True}))
        yield peer
