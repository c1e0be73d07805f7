"""No row or header is dropped in silence, and a table with two readings names the option."""

import pickle

import numpy as np
import pytest

from nialg import Code, InputError, read_code, read_data

ROWS = [[0.5, 1.5], [-2.5, 3.0]]
BODY = "0.5,1.5\n-2.5,3\n"
CODE = Code(["001", "110"])
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def file(tmp_path):
    def write(text, name="table.csv", encoding="utf-8"):
        (path := tmp_path / name).write_bytes(text.encode(encoding))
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
        (f"#7,8\n{BODY}#9,1\n", {}),
        ("0.5,1.5\n,\n\n-2.5,3\n", {}),
        ("a,b\r\r\n0.5,1.5\r\r\n-2.5,3\r\r\n", {}),
        (f"# Source: survey\n{BODY}", {}),
        (f"# Date,2024-01-01\na,b\n{BODY}", {}),
        (f"Rows,2,of,9\na,b\n{BODY}", {}),
        (f"Report\n{BODY}", {"header": False}),
        ("Report\n7,8,9\n0.5,1.5,0\n-2.5,3,0\n", {"header": True, "columns": [0, 1]}),
        (f"# 400,410\n{BODY}", {"header": True}),
        ("a,b,Remarks\n0.5,1.5,checked\n-2.5,3,\n", {}),
        (f"Na,K\n{BODY}", {}),
        (f"RI,NA\n{BODY}", {}),
        (f"valid,grid\n{BODY}", {}),
        ("id,a,b\n#1,0.5,1.5\n# a note\n#2,-2.5,3\n", {"columns": "a,b"}),
        ("Report\n,a,b\n#1,0.5,1.5\n#2,-2.5,3\n", {}),
        (',a,b\n1,0.5,1.5\n"#2",-2.5,3\n# 3,7,7\n', {}),
        ("a,b,note\n0.5,1.5,x; y\n-2.5,3,u; v\n", {"columns": "a,b"}),
    ],
)
def test_forms_that_give_the_clean_result(text, options, file):
    data = read_data(file(text), **options)
    assert (data.inputs.tolist(), data.labels) == (ROWS, None)


@pytest.mark.parametrize(
    ("text", "options", "rows"),
    [
        ("0,1\n0.1,0.2\n", {}, 2),
        ("0,1\n1,0\n", {}, 2),
        ("0\n0.1\n", {}, 2),
        ("0,1,2\n5,6,7\n", {}, 2),
        ("1,2,3\n5,6,7\n", {}, 2),
        ("400,410\n0.1,0.2\n", {}, 2),
        ("400,410,420\n0.1,0.2,0.3\n", {}, 2),
        ("420,410,400\n900,17,512\n", {}, 2),
        ("403.5,411.25,420\n0.1,0.2,0.3\n", {}, 2),
        ("0,1,target\n1,1,other\n1,0,target\n", {}, 3),
        ("0,1,species\n1,2,a\n3,5,b\n", {"label_column": -1}, 3),
        ("0,1,0\n1,2,0\n3,5,1\n", {"label_column": -1}, 3),
        ("0,1,2,0\n1,2,4,0\n3,5,6,1\n", {"label_column": -1}, 3),
    ],
)
def test_a_first_line_with_two_readings_needs_the_option(text, options, rows, file):
    with pytest.raises(InputError, match=r"line 1 may be a header.*--header.*--no-header"):
        read_data(file(text), **options)
    options = {"label_column": -1} if "target" in text else options
    assert len(read_data(file(text), header=False, **options).inputs) == rows
    assert len(read_data(file(text), header=True, **options).inputs) == rows - 1


@pytest.mark.parametrize("comment", ["# a label", "# by hand, label"])
def test_a_comment_with_two_readings_needs_the_option(comment, file):
    path = file(f"{comment}\n{BODY}")
    with pytest.raises(InputError, match=r"a word for each column.*--header.*--no-header"):
        read_data(path)
    assert read_data(path, header=False).inputs.tolist() == ROWS
    assert read_data(path, header=True).labels.tolist() == [1.5, 3]


@pytest.mark.parametrize("name", ["id", "PassengerId", "user_ID", "Index", "Unnamed: 0.1"])
def test_an_id_is_an_input_only_if_chosen(name, file):
    path = file(f"a,{name}\n{BODY}")
    with pytest.raises(InputError, match=f"'{name}' may only identify the rows.*--columns"):
        read_data(path)
    assert read_data(path, columns="a").inputs.tolist() == [[0.5], [-2.5]]
    assert read_data(path, columns="0-1").inputs.tolist() == ROWS


@pytest.mark.parametrize("header", ["", "sample,a\n"])
def test_row_numbers_under_any_heading_are_an_input_only_if_chosen(header, file):
    path = file(header + "".join(f"{k},0.5\n" for k in range(10)))
    with pytest.raises(InputError, match=r"may only identify the rows.*--columns"):
        read_data(path)
    assert read_data(path, columns="1").inputs.tolist() == [[0.5]] * 10
    assert read_data(path, columns="0-1").inputs[:, 0].tolist() == list(range(10))


@pytest.mark.parametrize("text", ["1,2\n3,4\n", "0,0\n0,1\n", "5,1,3\n0.5,0.5,0.5\n"])
def test_a_first_row_that_looks_like_no_header_is_kept(text, file):
    assert len(read_data(file(text)).inputs) == 2


def test_a_lone_heading_that_starts_as_a_number_needs_the_option(file):
    path = file("400nm\n0.5\n")
    with pytest.raises(InputError, match=r"line 1 has '400nm'.*--header"):
        read_data(path)
    assert read_data(path, header=True).columns == ("400nm",)
    assert read_data(file("PM2.5\n0.5\n")).columns == ("PM2.5",)
    assert read_data(file(f"400nm,410nm\n{BODY}")).inputs.tolist() == ROWS


def test_a_commented_row_among_numbered_classes_is_skipped(file):
    assert read_data(file("label,a\n1,0.5\n#0,2\n0,1\n")).labels.tolist() == [1, 0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["é", "größe", "µV", "coût €", "“don’t”"])
def test_encodings_that_excel_saves(name, encoding, file):
    text = f"a;{name};label\r\n0,5;1,5;{name}\r\n-2,5;3;x\r\n"
    data = read_data(file(text, encoding=encoding))
    assert (data.inputs.tolist(), data.labels.tolist()) == (ROWS, [name, "x"])
    assert data.columns == ("a", name)


def test_public_tables(shared):
    folder = shared / "data/tables"
    glass = read_data(folder / "Glass.csv", label_column=-1)
    assert (glass.inputs.shape, glass.columns[1]) == ((214, 9), "Na")
    wine = np.loadtxt(folder / "winequality-red.csv", delimiter=";", skiprows=1)
    assert np.array_equal(read_data(folder / "winequality-red.csv").inputs, wine)
    assert read_data(folder / "diagnosis_utf16.data").inputs[0, :3].tolist() == [35.5, 0, 1]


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
        (",a,b\n101,0.5,0.5\n#103,2.5,2.5\n", {}, "line 3 starts with # but looks like a row"),
        ("#103,2.5\n101,0.5\n", {"columns": [1]}, "line 1 starts with #"),
        ("label,a\nred,0.5\n#00ff00,2\n", {}, "line 3 starts with #"),
        ("a;b\n1;2,5\n#NV;#N/D\n3;4\n", {}, "line 3 starts with #"),
        ("a\n1\n#NV\n3\n", {}, "line 3 starts with #"),
        (f"Report\n400,410\n{BODY}", {"header": True}, "line 2 has 2.*title or a note with #"),
        (f"# the trial\n400,410\n{BODY}", {"header": True}, "line 2.*delete the comment"),
        ("1,cat\nx,y,z\n1,2,3\n", {}, "line 1 has 'cat'"),
        ("NA,setosa\n1,setosa\n", {"label_column": 1}, "line 1 has 'NA'"),
        ("cat,1\ndog,2,3\n", {"header": False, "label_column": 0}, "line 2 has 3 columns"),
        ("a,comments\n1,12\n2,\n", {}, "line 3 has nothing in column 2"),
        (f"Report\n{BODY}", {}, "--no-header"),
        ("time\n0,5\n0,75\n", {}, "line 2 has 2.*commas mark decimals"),
        (f"Date,2024-01-01\na,b\n{BODY}", {}, "line 2 has 'a'.*each line above it with #"),
        ("BM\x15\0\x15", {}, "neither text nor"),
        ("id,2019\n1,2\n", {}, "line 1 has 'id'.*--header"),
        ("a,mood\n1,fine\n", {}, "line 2 has 'fine'.*--columns"),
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
        (",a,b\n#1,2,3\n#2,4\n", {}, "line 3 has 2 columns"),
        ("#1,2\n", {}, "starts with #"),
        ("2.5,0.5,target\n0.5,0.5,other\n", {}, "line 1 has 'target'.*--label-column.*--header"),
        ("a;b\n1;2\n#NV;#NV\n3;4\n", {}, "line 3 has '#NV'"),
        ("#Н/Д;#Н/Д\n1;2\n3;4\n", {}, "line 1"),
        ("a;b\n1;2\n#####;#####\n", {}, "line 3 has '#####'"),
        ('"a" "b"\n"1" 0.5 1.5\n"2" 2.5 3.5\n', {}, "line 2 has 3.*col.names=NA"),
        ('"a" "b"\n"1" 0.5 1.5\n"2" 2.5 3.5\n', {"header": True}, "line 2 has 3.*col.names=NA"),
        ("a,b,\n1,2,x\n3,4,y\n", {"header": True, "label_column": -1}, "missing value or heading"),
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
        (["e\u0301", "b"], ["é", "b"]),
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


@pytest.mark.parametrize(
    ("inputs", "labels"),
    [
        ("5,6\n,\n7,8\n9,4\n", "a\nb\n\nd\n"),
        ("5,6\n,\n7,8\n9,4\n", 'label\na\nb\nc\n""\n'),
        ("5,6\n7,8\n9,4\n,\n", "\nb\nc\nd\n"),
        (",\n5,6\n7,8\n9,4\n", "id,label\n1,a\n,\n3,c\n4,d\n"),
        (",x\n#1,5\n,\n#3,7\n#4,9\n", "a\nb\nc\n\n"),
    ],
)
def test_empty_lines_do_not_shift_the_labels(inputs, labels, file):
    with pytest.raises(InputError, match="out of step"):
        read_data(file(inputs), labels=file(labels, "y"))


def test_the_label_of_an_empty_row_is_not_taken_for_a_header(file):
    with pytest.raises(InputError, match="2 inputs but 3 labels"):
        read_data(file("0,1\n5,6\n,\n7,8\n"), labels=file("1\n2\n3\n", "y"), header=True)


@pytest.mark.parametrize(
    ("inputs", "labels"),
    [
        ("5,6\n,\n7,8\n", "a\nb\n"),
        ("5,6\n7,8\n", "a\n\nb\n"),
        ("x,y\n5,6\n\n7,8\n\n\n", "a\n\nb\n"),
        ("5,6\n7,8\n\n", "Title\n\nlabel\na\nb\n\n\n"),
    ],
)
def test_empty_lines_that_shift_nothing(inputs, labels, file):
    assert read_data(file(inputs), labels=file(labels, "y")).labels.tolist() == ["a", "b"]


def test_one_hot_labels(file):
    for labels in "0,1\n1,0\n", "0 1\n1 0\n", "cat,dog\n0,1\n1,0\n":
        assert read_data(file(BODY), labels=file(labels, "y")).labels.tolist() == [[0, 1], [1, 0]]


def test_a_released_pickle_finds_its_class(file):
    assert pickle.loads(b"cnialg.files.data\nData\n.") is type(read_data(file(BODY)))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("# x3,x1,x2\n100\n011\n", {}),
        ("#\n#####\n001\n110\n", {}),
        ("001\n#111\n110\n", {}),
        (",a,b,c\n#1,0,0,1\n#2,1,1,0\n", {}),
        ("x3,notes,x1,x2\n1,,0,0\n0,rare,1,1\n", {}),
        ("Na,K,Ca\n0,0,1\n1,1,0\n", {}),
        ("# my neural code\n0 0 1\n1 1 0\n", {}),
        ("Place cells\nx3,x1,x2\n1,0,0\n0,1,1\n", {}),
        ("x3,x1,x2,label\n1,0,0,1\n0,1,1,0\n", {"columns": "x1,x2,x3"}),
        ("x3,x1,x2,label\n1,0,0,1\n0,1,1,0\n", {"columns": "0-2"}),
        ("word,count\n001,5\n110,2\n", {"columns": "word"}),
        ("17,4,9\n0,0,1\n1,1,0\n", {"header": True}),
        ("0\n001\n110\n", {"header": True}),
        ("# from pandas\n0\n001\n110\n", {"header": True}),
        ("# x3 x1 x2\n100\n011\n", {"header": True}),
        ("# x3 x1 x2\nword,count\n100,5\n011,2\n", {"columns": "word"}),
        ("# x3 x1 x2\n1 0 0\n0 1 1\n", {"columns": "0-2"}),
        ("# x3 x1 x2 label\n1 0 0 1\n0 1 1 0\n", {"columns": "0-2"}),
        ("# x3 x1 x2 label\n1 0 0 1\n0 1 1 0\n", {"columns": "x1,x2,x3"}),
    ],
)
def test_forms_of_one_code(text, options, file):
    assert read_code(file(text), **options) == CODE


def test_the_word_01_may_be_a_header(file):
    path = file("0,1\n1,1\n")
    with pytest.raises(InputError, match=r"--header.*--no-header"):
        read_code(path)
    assert read_code(path, header=False) == Code(["01", "11"])
    assert read_code(path, header=True) == Code(["11"])
    with pytest.raises(InputError, match="delete the comment"):
        read_code(file("# my code\n0,1\n1,1\n"), header=True)


@pytest.mark.parametrize("mark", ["", "# "])
@pytest.mark.parametrize(
    "header", ["x1,x2,x3,label", "x1 x2 x3 id", "a,b,c,Class", "a b c trial_id", "x1,x2,x3,cue"]
)
def test_a_label_or_an_id_is_a_neuron_only_if_chosen(mark, header, file):
    rows = "0,0,1,1\n1,1,0,1\n"
    path = file(f"{mark}{header}\n{rows if ',' in header else rows.replace(',', ' ')}")
    with pytest.raises(InputError, match=r"may be no neuron.*--columns"):
        read_code(path)
    assert read_code(path, columns="0-2") == CODE
    assert read_code(path, columns="0-3") == Code(["0011", "1101"])


@pytest.mark.parametrize("text", ["001\n#NV\n", ",a,b\n1,0,1\n#2,1,1\n"])
def test_a_word_behind_a_hash_is_not_dropped(text, file):
    with pytest.raises(InputError, match="starts with # but looks like a row"):
        read_code(file(text))


def test_columns_are_for_text(file):
    with pytest.raises(InputError, match="only in a CSV"):
        read_code(file('["01"]'), columns=[0])
