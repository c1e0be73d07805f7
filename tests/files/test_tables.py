"""No row or header is dropped in silence, and a table with two readings names the option."""

import pickle
import warnings

import numpy as np
import pytest

from nialg import AssumptionWarning, Code, InputError, read_code, read_data
from nialg.files.data.reading import compare_columns

ROWS = [[0.5, 1.5], [-2.5, 3.0]]
BODY = "0.5,1.5\n-2.5,3\n"
CODE = Code(["001", "110"])


@pytest.fixture
def file(tmp_path):
    def write(text, name="table.csv"):
        (path := tmp_path / name).write_text(text, "utf-8")
        return path

    return write


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (f"# a note, with three, commas\n{BODY}# the end\n,\n", {}),
        (f"# a,b\n# made by hand\n{BODY}", {}),
        (f"Report\n\na,b\n{BODY}", {}),
        (f"Report,\n,\na,b\n{BODY}", {}),
        ("Results of the trial\na b\n0.5 1.5\n-2.5 3\n", {}),
        (f'"#a","#b"\n{BODY}', {}),
        (f"#a,#ab\n{BODY}", {}),
        ("#,a,b\n1,0.5,1.5\n2,-2.5,3\n", {}),
        (f"0,1\n{BODY}", {"header": True}),
        (f"400,410\n{BODY}", {"columns": "400,410", "header": True}),
        (f"# train set\n{BODY}", {"header": False}),
        ("id,a,b\n7,0.5,1.5\n8,-2.5,3\n", {"columns": "1-2"}),
        ("id,B,A\nu,1.5,0.5\nv,3,-2.5\n", {"columns": ["a", "b"]}),
        ("id,2019,2020\nu,0.5,1.5\nv,-2.5,3\n", {"columns": [1, -1], "header": True}),
        ("a,target\n" + BODY, {"columns": "a, target"}),
        ('Report,,\na,b,note\n0.5,1.5,5" tall\n-2.5,3,\n', {"columns": "a,b"}),
        ("a,b,note\n0.5,1.5,\n-2.5,3,good; seen\n", {"columns": np.arange(2)}),
        ("0.5,1.5,\n-2.5,3,good\n", {"columns": "0,1"}),
        ("a,b,\n0.5,1.5,good\n-2.5,3,bad\n", {"columns": "a,b"}),
        (",0,1\n0,0.5,1.5\n1,-2.5,3\n", {"columns": "0-1"}),
        (",0,1\n0,0.5,1.5\n1,-2.5,3\n", {"columns": "0,1"}),
        (",0,1\n0,0.5,1.5\n1,-2.5,3\n", {"columns": "1-2"}),
        (f"# on the trial\n400,410\n{BODY}#a note\n", {"header": True}),
    ],
)
def test_forms_that_give_the_clean_result(text, options, file):
    data = read_data(file(text), **options)
    assert (data.inputs.tolist(), data.labels, data.warnings) == (ROWS, None, ())


@pytest.mark.parametrize(
    ("text", "options", "rows", "warning"),
    [
        (",a,b\n101,0.5,0.5\n102,-1.5,3.5\n#103,2.5,2.5\n", {}, 3, "Read as a row: line 4"),
        ("id,a,b\n#1,0.5,0.5\n#2,1,2\n", {"columns": "a,b"}, 2, "Read as a row: line 2 (and 1"),
        ("Report\n,a\n#1,0.5\n", {}, 1, "Read as a row: line 3"),
        ("label,a\nred,0.5\n#00ff00,2\n", {}, 2, "Read as a row: line 3"),
        ("label,a\n1,0.5\n#0,2\n0,1\n", {}, 2, "Skipped as a comment: line 3"),
        (f"#7,8\n{BODY}", {}, 2, "Skipped as a comment: line 1"),
        (f"{BODY},\n{BODY}", {}, 4, "Skipped line 3"),
        (f"# a b\n{BODY}", {}, 2, "--header"),
        (f"# a b\n{BODY}", {"header": True}, 2, "comment on line 1 was read as the header"),
        (f"Rows,2,of,9\na,b\n{BODY}", {}, 2, "the text above it as a title"),
        ("0,1\n0.1,0.2\n", {}, 2, "--no-header"),
        ("0\n0.1\n", {}, 2, "--no-header"),
        ("400,410,420\n0.1,0.2,0.3\n", {}, 2, "--no-header"),
        ("400,410,420\n900,17,512\n", {}, 2, "--no-header"),
        ("403.5,411.25,420\n0.1,0.2,0.3\n", {}, 2, "--no-header"),
        (f"# 400,410\n{BODY}", {"header": True}, 2, "comment on line 1 was read as the header"),
        (f"Report\n400,410\n{BODY}", {"header": True}, 2, "the text above it as a title"),
        ("0,1,target\n1,1,other\n1,0,target\n", {}, 2, "'target' is also a class"),
        ("0,1,species\n1,2,a\n3,5,b\n", {"label_column": -1}, 3, "counts from 0"),
        ("0,1,2,0\n1,2,4,0\n3,5,6,1\n", {"label_column": -1}, 3, "counts from 0"),
        ("a;b\n1;2,5\n#NV;#N/D\n3;4\n", {}, 2, "Skipped as a comment: line 3"),
        ("a\n1\n#NV\n3\n", {}, 2, "Skipped as a comment: line 3"),
        ("id,a\n1,0.5\n", {}, 1, "'id' was read as an input"),
        ("a,PassengerId\n0.5,1\n", {}, 1, "--columns"),
    ],
)
def test_two_readings_give_one_warning(text, options, rows, warning, file):
    data = read_data(file(text), **options)
    assert (len(data.inputs), [warning in each for each in data.warnings]) == (rows, [True])


@pytest.mark.parametrize("text", ["1,2\n3,4\n", "0,0\n0,1\n1,0\n", "valid,grid\n1,2\n"])
def test_a_clean_file_gives_no_warning(text, file):
    assert read_data(file(text)).warnings == ()


def test_no_header_keeps_the_first_row(file):
    data = read_data(file("0,1,2\n5,6,7\n"), header=False)
    assert (data.inputs.tolist(), data.warnings) == ([[0, 1, 2], [5, 6, 7]], ())


@pytest.mark.parametrize("delimiter", [",", " "])
def test_numpys_header(delimiter, tmp_path):
    path = tmp_path / "saved.txt"
    for names in "x3,x1,x2", "x3 x1 x2":
        np.savetxt(path, [[1, 0, 0], [0, 1, 1]], delimiter=delimiter, header=names)
        assert read_code(path) == CODE
        assert read_code(path, header=False) == Code(["100", "011"])
    np.savetxt(path, [[0.5, 7, 1.5]], delimiter=delimiter, header="a,label,b")
    data = read_data(path)
    assert (data.inputs.tolist(), data.labels.tolist()) == ([[0.5, 1.5]], [7])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("0,1,2\n5,6,7\n", {}, "--header.*--no-header"),
        ("id,2019\n1,2\n", {}, "line 1 has 'id'.*--header"),
        ("a,note\n1,fine\n", {}, "line 2 has 'fine'.*--columns"),
        ("a,b\n1,2\n", {"header": False}, "line 1 has 'a'"),
        ("a,b\n1,2\n", {"header": 0}, "True, False or None"),
        ("a,b\n1,2\n", {"columns": "a,c"}, "no column 'c'"),
        ("a,b\n1,2\n", {"columns": "0-2"}, "no column 2"),
        ("a,b\n1,2\n", {"columns": ["a", 0]}, "twice"),
        ("a,b\n1,2\n", {"columns": []}, "names or positions"),
        ("a,a\n1,2\n", {"columns": "a"}, "several columns"),
        ("a,b\n1,2\n", {"columns": "a,b", "label_column": "b"}, "also among"),
        ("a,b,note\n1,2,x\n3,y\n4,5,z\n", {"columns": "a,b"}, "line 3 has 2 columns"),
        ('a,note\n1,"x\n2,y\n', {"columns": "a"}, "line 2 has a quotation mark"),
        (",a,b\n1,2,3\n#2,4\n", {}, "line 3 has 2 columns"),
        ("#1,2\n", {}, "starts with #"),
        ("2.5,0.5,target\n0.5,0.5,other\n", {}, "line 1 has 'target'.*--label-column.*--header"),
        ("a;b\n1;2\n#NV;#NV\n3;4\n", {}, "line 3 has '#NV'"),
        ("#Н/Д;#Н/Д\n1;2\n3;4\n", {}, "line 1"),
        ("a;b\n1;2\n#####;#####\n", {}, "line 3 has '#####'"),
        ('"a" "b"\n"1" 0.5 1.5\n"2" 2.5 3.5\n', {}, "line 2 has 3.*col.names=NA"),
        ('"a" "b"\n"1" 0.5 1.5\n"2" 2.5 3.5\n', {"header": True}, "line 2 has 3.*col.names=NA"),
        ("a,b,\n1,2,x\n3,4,y\n", {"header": True, "label_column": -1}, "give each column a head"),
        (f"a,b\n{BODY}Source: the survey\n", {}, "line 4 has 1 column.*a note with #"),
        ("a,label\n1,1\n2,NA\n3,0\n4,NA\n", {}, "line 3 has the missing value 'NA'"),
        ("a,label\n1,1\n2,O\n3,0\n", {}, "line 3 has the label 'O' among numbers$"),
    ],
)
def test_refusals(text, options, message, file):
    with pytest.raises(InputError, match=message):
        read_data(file(text), **options)


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        (["007", "7"], ["007", "7"]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["1_0", "10"], ["1_0", "10"]),
        (["9007199254740993", "2"], ["9007199254740993", "2"]),
        (["e\u0301", "é"], ["é", "é"]),
        (["a−b", "a-b"], ["a−b", "a-b"]),
        (["−1", "+1.0"], [-1, 1]),
        (["0.5", "0"], [0.5, 0]),
        (["3E4", "30E3"], ["3E4", "30E3"]),
        (["None", "Mild", "None"], ["None", "Mild", "None"]),
        (["guinea pig", "cat"], ["guinea pig", "cat"]),
        (["class 1", "class 2"], ["class 1", "class 2"]),
    ],
)
def test_labels_stay_as_typed(typed, labels, file):
    table = file("a,label\n" + "".join(f"0.5,{label}\n" for label in typed))
    assert read_data(table).labels.tolist() == labels
    assert read_data(table, labels=file("\n".join(typed), "y")).labels.tolist() == labels


@pytest.mark.parametrize(
    "labels", ["0\n1\n0\n", "1\n0\n", "My labels\nlabel\n1\n0\n", ",0\n0,1\n1,0\n"]
)
def test_header_reaches_a_label_file_that_has_one(labels, file):
    data = read_data(file(f"0,1\n{BODY}"), labels=file(labels, "y"), header=True)
    assert (data.inputs.tolist(), data.labels.tolist()) == (ROWS, [1, 0])


@pytest.mark.parametrize(
    "labels",
    [
        ",species\n0,a b\n1,c\n",
        "file,label\none.png,a b\ntwo.png,c\n",
        'file label\none.png "a b"\ntwo.png c\n',
        "Label\na b\nc\n",
        "The class of each row\nMay\n\nlabel\na b\nc\n",
    ],
)
def test_forms_of_a_label_file(labels, file):
    assert read_data(file(BODY), labels=file(labels, "y")).labels.tolist() == ["a b", "c"]


def test_a_class_called_target_heads_no_label_file(file):
    labels = read_data(file(BODY), labels=file("target\ntarget\n", "y")).labels
    assert labels.tolist() == ["target", "target"]
    with pytest.raises(InputError, match="2 inputs but 4 labels"):
        read_data(file(BODY), labels=file("other\ntarget\nother\ntarget\n", "y"))


def test_a_label_file_must_say_which_column_has_the_classes(file):
    with pytest.raises(InputError, match='classes "label"'):
        read_data(file(BODY), labels=file("file,species\none.png,a\ntwo.png,c\n", "y"))


def test_a_first_row_of_the_class_target_is_kept(file):
    data = read_data(file("0.5,1.5,target\n-2.5,3,other\n"), label_column=-1)
    assert (data.inputs.tolist(), data.labels.tolist()) == (ROWS, ["target", "other"])


def test_headers_are_compared(file):
    train, bare = read_data(file(f"a,b\n{BODY}")), read_data(file(BODY))
    assert compare_columns(train, read_data(file("A,B,label\n1,2,3\n"))) == []
    assert compare_columns(train, read_data(file(f"b,a\n{BODY}"), columns="a,b")) == []
    assert compare_columns(bare, bare) == []
    assert "test data has no header" in compare_columns(train, bare)[0]
    for text in f"b,a\n{BODY}", f"a,c\n{BODY}", "a\n1\n":
        with pytest.raises(InputError, match=r"header differs.*--columns"):
            compare_columns(train, read_data(file(text)))


def test_a_released_pickle_finds_its_class(file):
    assert pickle.loads(b"cnialg.files.data\nData\n.") is type(read_data(file(BODY)))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("# x3,x1,x2\n100\n011\n", {}),
        ("#\n#####\n001\n110\n", {}),
        ("# my neural code\n0 0 1\n1 1 0\n", {}),
        ("Place cells\nx3,x1,x2\n1,0,0\n0,1,1\n", {}),
        ("x3,x1,x2,label\n1,0,0,1\n0,1,1,0\n", {"columns": "x1,x2,x3"}),
        ("x3,x1,x2,label\n1,0,0,1\n0,1,1,0\n", {"columns": "0-2"}),
        ("word,count\n001,5\n110,2\n", {"columns": "word"}),
        ("17,4,9\n0,0,1\n1,1,0\n", {"header": True}),
        ("0\n001\n110\n", {"header": True}),
        ("# x3 x1 x2\n100\n011\n", {"header": True}),
        ("# x3 x1 x2\nword,count\n100,5\n011,2\n", {"columns": "word"}),
        ("# x3 x1 x2\n1 0 0\n0 1 1\n", {"columns": "0-2"}),
        ("# x3 x1 x2 label\n1 0 0 1\n0 1 1 0\n", {"columns": "0-2"}),
        ("# x3 x1 x2 label\n1 0 0 1\n0 1 1 0\n", {"columns": "x1,x2,x3"}),
    ],
)
def test_forms_of_one_code(text, options, file):
    with warnings.catch_warnings(action="error"):
        assert read_code(file(text), **options) == CODE


@pytest.mark.parametrize(
    ("text", "words", "warning"),
    [
        ("0,1\n1,1\n", ["01", "11"], "--no-header"),
        ("a,b,label\n0,0,1\n", ["001"], "'label' was read as a neuron"),
        ("x2,x1,cue\n0,1,1\n", ["011"], "--columns"),
        ("# x2 x1 cue\n0 1 1\n", ["011"], "--columns"),
        ("# a b label\n0 0 1\n", ["001"], "'label' was read as a neuron"),
        ("001\n#NV\n", ["001"], "Skipped as a comment: line 2"),
        ("001\n#110\n", ["001"], "Skipped as a comment: line 2"),
        (",a,b\n1,0,1\n#2,1,1\n", ["01", "11"], "Read as a row: line 3"),
    ],
)
def test_two_readings_of_a_code(text, words, warning, file):
    with pytest.warns(AssumptionWarning, match=warning):
        assert read_code(file(text)) == Code(words)


@pytest.mark.parametrize("header", ["x1,x2,x3,label", "# x1 x2 x3 label", "id,x1,x2,x3"])
def test_a_label_is_no_neuron(header, file):
    with pytest.raises(InputError, match="--columns"):
        read_code(file(f"{header}\n0,0,1,1\n"))


def test_columns_are_for_text(file):
    with pytest.raises(InputError, match="only in a CSV"):
        read_code(file('["01"]'), columns=[0])
