import pytest

from sentences import encoder as encoders


@pytest.fixture(scope="session")
def encoder():
    return encoders.load(download=True)
