from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from nialg import Capture, InputError, LimitError, read_spikes


@pytest.mark.parametrize(("start", "stop"), [(None, None), ("0.25", "2.01"), ("-1", "0.7")])
def test_bins_are_those_of_decimal_arithmetic(start, stop):
    random = np.random.default_rng(0)
    trains = [[Fraction(int(k), 20) for k in random.integers(6, 60, n)] for n in (30, 0, 5)]
    width = Fraction(1, 10)
    first = min(trains[0] + trains[2]) // width * width if start is None else Fraction(start)
    last = max(trains[0] + trains[2]) + width if stop is None else Fraction(stop)
    starts = [first + k * width for k in range((last - first) // width)]
    expected = [[any(s <= t < s + width for t in train) for train in trains] for s in starts]
    times = [[*map(float, train)] for train in trains]
    seen = Capture.from_spikes(times, 0.1, start=start and float(start), stop=stop and float(stop))
    assert seen.words.tolist() == expected


@pytest.mark.parametrize(
    ("times", "width", "options", "message"),
    [
        ([0.1, 0.2], 1, {}, "one list of spike times for each neuron"),
        ([[np.nan]], 1, {}, "finite"),
        ([[1]], 0, {}, "positive"),
        ([[]], 1, {}, "no spike"),
        ([[1]], 1, {"start": 2}, "no whole bin"),
    ],
)
def test_bad_recordings_are_refused(times, width, options, message):
    with pytest.raises(InputError, match=message):
        Capture.from_spikes(times, width, **options)


def test_too_many_bins_are_refused_before_they_are_made():
    with pytest.raises(LimitError):
        Capture.from_spikes([[0, 1e6]], 1e-9)


def test_a_sparse_raster_gives_the_same_capture():
    raster = np.random.default_rng(0).random((20, 5)) < 0.2
    assert Capture.from_words(scipy.sparse.csr_matrix(raster)) == Capture.from_words(raster)


def bins_of(times, width, start):
    return np.flatnonzero(Capture.from_spikes([times], width, start=start).words).tolist()


def test_float32_times_and_widths_stand_for_their_decimals(tmp_path):
    times = np.arange(1, 20) / 10
    np.save(tmp_path / "t.npy", np.float32(times))
    assert bins_of(np.float32(times), 0.1, 0) == [*range(1, 20)]
    assert bins_of(times, np.float32(0.1), 0) == [*range(1, 20)]
    assert bins_of(read_spikes(tmp_path / "t.npy")["1"], 0.1, 0) == [*range(1, 20)]
    for kind in np.float32, np.float64:
        pd.DataFrame({"time": kind(times), "unit": 7}).to_parquet(tmp_path / "t.parquet")
        assert bins_of(read_spikes(tmp_path / "t.parquet")["7"], 0.1, 0) == [*range(1, 20)]


def test_a_wall_clocks_last_microsecond_stays_in_its_bin():
    now = 1_700_000_000
    microseconds = now * 10**6 + np.array([0, 1999, 3000, 4999])
    assert bins_of(microseconds, 1000, now * 10**6) == [0, 1, 3, 4]
    assert bins_of(microseconds, 1000, None) == [0, 1, 3, 4]
    assert bins_of(microseconds / 10**6, 0.001, now) == [0, 1, 3, 4]
