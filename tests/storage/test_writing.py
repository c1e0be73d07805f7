import os
import sys
import types

import pytest

from nialg.errors import InputError
from nialg.storage.writing import check_writable, note_read, protecting_inputs, write_atomically


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    write_atomically(path := tmp_path / "out", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(path, b"new")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")


def test_links_and_permissions_survive(tmp_path):
    (target := tmp_path / "out").touch(0o600)
    (link := tmp_path / "link").symlink_to(target)
    write_atomically(link, b"new")
    assert (link.is_symlink(), target.read_bytes(), target.stat().st_mode & 0o777) == (
        True,
        b"new",
        0o600,
    )


@pytest.mark.parametrize("name", ["", "absent/out"])
def test_an_impossible_place(name, tmp_path):
    with pytest.raises(InputError, match="cannot write"):
        write_atomically(tmp_path / name, b"")


def test_a_read_only_file_is_kept(tmp_path):
    (path := tmp_path / "out").write_bytes(b"old")
    path.chmod(0o444)
    with pytest.raises(InputError, match="the file is read-only"):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"old"


@pytest.mark.parametrize("spelling", ["in", "sub/../in", "soft", "hard"])
@pytest.mark.parametrize("how", ["opened", "noted", "imported"])
def test_a_file_that_was_read_is_kept(how, spelling, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "in").write_bytes(b"old")
    (tmp_path / "other").write_bytes(b"old")
    os.mkdir("sub")
    os.symlink("in", "soft")
    os.link("in", "hard")
    with protecting_inputs():
        check_writable(spelling)
        if how == "opened":
            path.read_bytes()
        elif how == "noted":
            note_read("in")
        else:
            monkeypatch.setitem(sys.modules, "mine", types.SimpleNamespace(__file__=str(path)))
        with pytest.raises(InputError, match="overwrite one of the inputs"):
            write_atomically(spelling, b"new")
        write_atomically("other", b"new")
        write_atomically("other", b"newer")
    assert path.read_bytes() == b"old"
    write_atomically(path, b"new")
    assert path.read_bytes() == b"new"
