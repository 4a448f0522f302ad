"""Each kind of fault once. `scripts/benchmark failovers` makes 200 rounds."""

import pytest

from tests.cluster import Cluster
from tests.failovers import FAULTS, Trial

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def trial(postgres, tmp_path_factory):
    folder = tmp_path_factory.mktemp("failovers")
    with Cluster(postgres, folder) as cluster:
        yield Trial(cluster, folder)


@pytest.mark.parametrize(("fault", "whom"), FAULTS)
def test_no_move_is_lost_or_doubled_and_every_match_ends(trial, fault, whom):
    moves, matches = trial.round(fault, whom, FAULTS.index((fault, whom)))
    assert moves > matches > 12
