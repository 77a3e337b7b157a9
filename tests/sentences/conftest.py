import pytest

from facts.reader import reader


@pytest.fixture
def models():
    return reader().require()
