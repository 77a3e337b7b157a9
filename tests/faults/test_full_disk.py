from tests.faults.crowd import Crowd
from tests.faults.services import filled, open_folder, small_disk
from tests.faults.stack import IS_FULL, deployed
from tests.servers import eventually

KILOBYTES_LEFT = (0, 16, 64, 256, 1024) if IS_FULL else (64,)


def test_a_full_disk_is_a_503_and_loses_nothing(tmp_path):
    with (
        open_folder() as folder,
        small_disk(folder / "disk", megabytes=150) as disk,
        deployed(disk, tmp_path / "server.log") as stack,
    ):
        crowd = Crowd(stack.server)
        with crowd.at_work(8):
            for kilobytes in KILOBYTES_LEFT:
                crowd.gets_through(30)
                with filled(disk, leaving=kilobytes * 1024):
                    enough = crowd.statuses.count(503) + 20
                    eventually(lambda enough=enough: crowd.statuses.count(503) >= enough, 300)
                if stack.postgres:  # With no room for its log it stops, for its operator to start.
                    stack.postgres.crash()
                    stack.postgres.start()
            crowd.gets_through(30)
        assert 0 not in crowd.statuses
        crowd.check_promises()
