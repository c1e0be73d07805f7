import numpy as np
import pytest

from nialg import InputError
from nialg.files.spikes import read_spikes


def listed(path, **options):
    return [(name, times.tolist()) for name, times in read_spikes(path, **options).items()]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("unit,time\n10,0.5\n2,0.75\n10,3\n", {}),
        ("Session 4\n\nspike time (s);Cluster ID\n0,5;10\n0,75;2\n3;10\n", {}),
        ("10 0.5\n2 0.75\n10 3\n", {"columns": "0,1"}),
        ("t,trial,who\n0.5,1,10\n0.75,1,2\n3,1,10\n", {"columns": ["who", "t"]}),
    ],
)
def test_forms_of_a_table(text, options, tmp_path):
    (tmp_path / "s.csv").write_text(text)
    assert listed(tmp_path / "s.csv", **options) == [("2", [0.75]), ("10", [0.5, 3])]


def test_arrays(tmp_path):
    np.savez(path := tmp_path / "s.npz", spike_times=[0.5, 0.75, 3], units=["n10", "n2", "n10"])
    assert listed(path) == [("n2", [0.75]), ("n10", [0.5, 3])]
    np.savez(path, *[[k] * k for k in range(12)])
    assert listed(path) == [(str(k + 1), [k] * k) for k in range(12)]
    np.savez(path, np.eye(2))
    with pytest.raises(InputError, match="expected a vector"):
        read_spikes(path)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1,0.5\n2,0.7\n", {}, "say which columns"),
        ("unit\n1\n2\n", {}, "say which columns"),
        ("trial,unit,time\n1,1,0.5\n", {}, "say which columns"),
        ("cell 1,cell 2\n0.5,0.7\n", {}, "say which columns"),
        ("0.5,1\n0.7,2\n", {"columns": "0,1"}, "whole numbers"),
        ("0.5s\n0.75\n", {}, "line 1 has '0.5s'.*--header"),
        ("O.5\n0.75\n", {}, "line 1 has 'O.5'.*--header"),
        ("unit,time\n1,0.5\n2,NA\n", {}, "line 3 has 'NA' in column 2"),
    ],
)
def test_refusals(text, options, message, tmp_path):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_spikes(tmp_path / "s.csv", **options)
