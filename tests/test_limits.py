import math
import time

import pytest

from nialg import UndecidedError, limits


def test_an_end_binds_only_work_that_has_a_time_limit():
    with limits.ending_by(time.monotonic()):
        with limits.time_limit(None):
            assert limits.time_left() == math.inf
        with pytest.raises(UndecidedError), limits.time_limit(1000):
            limits.checkpoint()
    with limits.time_limit(1000):
        assert 0 < limits.time_left() <= 1000
