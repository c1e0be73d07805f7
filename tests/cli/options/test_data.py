"""The commands read two tables in one order of columns, and refuse inputs that look unscaled."""

import json
from pathlib import Path

import numpy as np
import pytest

from nialg import Network, save_network

TRAIN = "a,b,label\n2.5,0.5,1\n-1.5,3.5,0\n"


@pytest.fixture
def verify(nialg):
    """Give the accuracy on the test file, or else the error. The class is 1 when a > 2."""
    save_network(Network([([[1, 0]], None), ([[0], [1]], [2, 0])]), "net.json")
    Path("train.csv").write_text(TRAIN)

    def run(test, *options, train="train.csv"):
        status, out, error = nialg("verify", "net.json", train, "--test", test, "--json", *options)
        return error if status == 2 else json.loads(out)["test"]["accuracy"]

    return run


@pytest.mark.parametrize(
    "test", ["label,B,A\n1,0.5,2.5\n0,3.5,-1.5\n", "c,b,a,label\n9,0.5,2.5,1\n9,3.5,-1.5,0\n"]
)
def test_columns_are_matched_by_name(test, verify):
    Path("test.csv").write_text(test)
    assert verify("test.csv") == 1


def test_each_mean_follows_its_column(verify):
    Path("test.csv").write_text("b,a,label\n0.5,2.5,1\n3.5,-1.5,0\n")
    assert verify("test.csv", "--mean", "0,10") == 1


@pytest.mark.parametrize(
    ("header", "fault"), [("a,c,label\n", "no column 'b'"), ("", "only one of the two")]
)
def test_other_columns_are_matched_by_position_only_on_request(header, fault, verify):
    Path("test.csv").write_text(f"{header}2.5,0.5,1\n-1.5,3.5,0\n")
    error = verify("test.csv", "--label-column", 2)
    assert fault in error and "--by-position" in error
    assert verify("test.csv", "--label-column", 2, "--by-position") == 1


def test_an_array_is_matched_to_a_table_only_on_request(verify):
    np.savez("test.npz", x=[[2.5, 0.5], [-1.5, 3.5]], y=[1, 0])
    assert "--by-position" in verify("test.npz")
    assert "--by-position" in verify("train.csv", train="test.npz")
    assert verify("test.npz", "--by-position") == 1


def test_raw_pixels_need_a_scale(verify):
    np.savez("train.npz", x=np.uint8([[255, 0], [0, 255]]), y=[1, 0])
    np.savez("test.npz", x=np.uint8([[200, 0], [1, 200]]), y=[1, 0])
    assert "--scale 255" in verify("test.npz", train="train.npz")
    assert verify("test.npz", "--scale", 1, train="train.npz") == 1
    assert verify("test.npz", "--scale", 255, train="train.npz") == 0.5
