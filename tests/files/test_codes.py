import gzip

import numpy as np
import pytest

from nialg import limits
from nialg.codes.code import Code
from nialg.errors import InputError, LimitError
from nialg.files.codes import read_code

CODE = Code(["001", "110"])


def read(tmp_path, content):
    (path := tmp_path / "code").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    return read_code(path)


@pytest.mark.parametrize(
    "content",
    [
        "001\n110",
        "\ufeff001\r\n\r\n 110 \r\n001\r\n",
        '# a note\rword\r"001"\r"110"\r',
        "001,\n110,\n",
        "0,0,1\n1,1,0\n,,\n",
        "0 0  1\n1 1 0\n",
        "0\t0\t1\n1\t1\t0\n",
        'sep=;\nx1;"a;b";left, CA1\n0;0;1\n1;1;0\n',
        '"cell 1" "cell 2" "cell 3"\n0 0 1\n1 1 0\n',
        "0,1,2\n0,0,1\n1,1,0\n",
        ",0,1,2\n0,0,0,1\n1,1,1,0\n",
        '"","a","b","c"\n"1",FALSE,FALSE,TRUE\n"2",TRUE,TRUE,FALSE\n',
        "0.000e+00 0.0 1.000e+00\n1. 1 0\n",
        "x3,x1,X2\n1,0,0\n0,1,1\n",
        '["001", "110"]',
        '{"neurons": 3.0, "words": ["001", "110"]}',
        '{"neurons": ["x3", "x1", "x2"], "words": ["100", "011"]}',
        '{"neurons": 3, "words": [[0, 0, 1], [true, true, false]]}',
        "001\r\n110\r\n".encode("utf-16"),
        '["001", "110"]'.encode("utf-16"),
        "{3, 12}".encode("utf-16"),
        "côté;b;c\n0;0;1\n1;1;0\n".encode("cp1252"),
        gzip.compress(b"001\n110\n", mtime=0),
    ],
)
def test_spellings_of_one_code(content, tmp_path):
    assert read(tmp_path, content) == CODE


def test_a_first_word_is_never_taken_for_a_header(tmp_path):
    assert read(tmp_path, "0,1\n1,1\n0,1\n") == Code(["01", "11"])
    assert read(tmp_path, "1\n0\n") == Code(["0", "1"])
    assert read(tmp_path, "x1\n0\n") == Code(["0"])
    assert read(tmp_path, '{"neurons": 2, "words": []}') == Code([], neurons=2)


def test_arrays(tmp_path):
    np.save(tmp_path / "rows.npy", np.asfortranarray(CODE.to_array()))
    np.savez(tmp_path / "two.npz", words=list(CODE), other=[[1, 0]])
    assert read_code(tmp_path / "rows.npy") == read_code(f"{tmp_path}/two.npz:words") == CODE
    with pytest.raises(InputError, match="choose one"):
        read_code(tmp_path / "two.npz")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("110\n\n1\n", "line 1 has 3 neurons and line 3 has 1.*leading zeros"),
        ("001\n120\n", "line 2 has '120'"),
        ("O01\n110\n", "line 1 has 'O01'"),
        ("001\n1.1E+02\n", "line 2 has '1.1E"),
        (",0,1\n,1,1\n", "line 1 has nothing in column 1"),
        ("1,0\n0,0\n1", "line 3 has 1 column"),
        ("001\n#VALUE!\n", "line 2 has '#VALUE!'"),
        ("0,o,1\n1,1,0\n", "line 1 has 'o' in column 2"),
        ("y,yy,n\nn,y,n\n", "line 1 has 'yy'"),
        ("NA,NA\n1,1\n", "line 1 has 'NA'"),
        ("0,,1\n1,1,0\n", "line 1 has nothing in column 2"),
        ("0,0,1\n1,1,\n", "line 2 has nothing in column 3"),
        ("01,00\n", "line 1 has '01'"),
        ("word,count\n01,1\n", "line 2 has '01'"),
        ("a,b\n", "no words"),
        ("", "empty"),
        ("```csv\n0,1\n```\n", "line 1 is a Markdown fence"),
        ("[1, 110]", "word 1 must be a string"),
        ('["001",\n"110"', "line 2"),
        ('{"words": ["0"], "words": ["1"]}', "twice"),
        ('{"neurons": 2, "words": ["001"]}', "3 neurons, but 2"),
        ("[" * 5000, "JSON"),
        ("001\n110\n".encode("utf-16-le"), "NUL character"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_errors_name_the_cause_and_the_line(content, message, tmp_path):
    with pytest.raises(InputError, match=f"code: .*{message}"):
        read(tmp_path, content)


@pytest.mark.parametrize("limit", ["MAX_NEURONS", "MAX_WORDS", "MAX_FILE_BYTES"])
def test_limits(limit, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(LimitError, match=limit):
        read(tmp_path, "001\n110\n")


def test_too_many_words_are_refused_before_the_text_is_split(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORDS", 2)
    assert read(tmp_path, "# a note\nword\n001\n\n110\n") == CODE
    monkeypatch.delattr("nialg.files.codes.Table")
    with pytest.raises(LimitError, match="MAX_WORDS"):
        read(tmp_path, "001\n110\n111\n")


@pytest.mark.parametrize(
    "content", ["n,n,y\ny,y,n\n", "x,y,z\nNo,no,YES\nyes,yes,no\n", "y,n,m\n0,0,1\n1,1,0\n"]
)
def test_yes_and_no_are_bits_in_a_row_and_names_in_a_header(content, tmp_path):
    assert read(tmp_path, content) == CODE
    assert read(tmp_path, "y\nn\n") == Code(["0", "1"])
    with pytest.raises(InputError, match=r"line 1 has '\?' in column 2: fill in"):
        read(tmp_path, "y,?\nn,y\n")


def test_a_raster_must_say_which_way_round_it_is(tmp_path):
    raster = np.random.default_rng(0).integers(0, 2, (3, 1200))
    np.save(tmp_path / "r.npy", raster)
    np.savetxt(tmp_path / "r.csv", raster, "%d", ",")
    for path in tmp_path / "r.npy", tmp_path / "r.csv":
        with pytest.raises(InputError, match=r"3 x 1,200, looks transposed.*--no-transpose"):
            read_code(path)
        assert read_code(path, transpose=True) == Code(raster.T)
        assert read_code(path, transpose=False) == Code(raster)
