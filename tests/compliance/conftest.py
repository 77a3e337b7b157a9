import pytest

from tests.officers import Officer


@pytest.fixture
def cleo(acme):
    return Officer(acme)
