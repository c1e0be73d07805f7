import pytest

from nialg import InputError
from nialg.storage.reading import as_json, as_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_one_accent_at_the_end_of_a_long_text(encoding):
    text = "1.5,2.5\r\n" * 30_000 + "é"
    assert as_text(text.encode(encoding)) == text


@pytest.mark.parametrize("data", ["1,2\n".encode("utf-16")[:-1], b"MATLAB 5.0\0\1IM"])
def test_other_bytes_are_no_text(data):
    with pytest.raises(InputError, match="NUL"):
        as_text(data)


def test_a_damaged_name_in_stored_json_is_refused():
    assert as_json('["é"]'.encode("utf-8-sig")) == ["é"]
    with pytest.raises(InputError, match="not a readable JSON file"):
        as_json(b'["\xc3"]')
