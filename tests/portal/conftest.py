import pytest


@pytest.fixture
def agent(acme):
    """`helper`, acting for ana."""
    return acme.token("ana")


@pytest.fixture
def ana(acme):
    return acme.portal("ana")
