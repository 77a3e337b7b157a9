import pytest

from tests.console.visiting import Console


@pytest.fixture
def console(acme):
    return Console(acme.staff("ada", admin=True))
