import pytest

from tests.crashes import TABLES, crash_and_recover


@pytest.mark.parametrize("seed", range(3))
def test_no_move_that_was_seen_is_lost_to_kill_9(tmp_path, seed):
    moves, matches = crash_and_recover(tmp_path, seed)
    assert moves >= 30
    assert matches == len(TABLES)
