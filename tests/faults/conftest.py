import pytest

from tests.faults.services import open_folder
from tests.faults.stack import deployed


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    log = tmp_path_factory.mktemp("stack") / "server.log"
    with open_folder() as folder, deployed(folder, log) as running:
        yield running
