import os

import pytest

from nialg.errors import InputError
from nialg.formats.atomic import write_atomically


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
