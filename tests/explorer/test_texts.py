"""Sentences and tokens on a page, and what a page without them leaves out."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from nialg import Capture, InputError, Network
from nialg.cli import invoke
from nialg.explorer import examples, explore
from tests.explorer.browsing import document

SEEN = Capture.from_words(["10", "01", "11"], [0, 1, 1])
TEXTS = ["first", "second\u2028half", "third"]


def marked(page):
    held = document(page.html)["examples"]
    spans = held["spans"].reshape(-1, 2)
    return [held["texts"][k][slice(*span)] for k, span in zip(held["text"], spans, strict=True)]


def test_each_word_has_its_token_past_padding_on_the_left(reviews):
    ids = np.array([[0, 0, 1, 2], [3, 4, 1, 5]])
    tokens = [[reviews.vocabulary[k] for k in row] for row in ids]
    inputs = {"input_ids": ids, "attention_mask": ids > 0}
    page = explore(reviews.model, inputs, at="act", pool="each", texts=tokens)
    assert marked(page) == [reviews.vocabulary[k] for k in ids[ids > 0]]


def test_a_fast_tokenizer_places_the_tokens_in_the_sentence(reviews):
    class Encoded(dict):
        encodings = (SimpleNamespace(offsets=[(0, 0), (0, 2), (2, 7)]),)

    inputs = Encoded(input_ids=np.array([[1, 2, 3]]), attention_mask=np.ones((1, 3), int))
    page = explore(reviews.model, inputs, at="act", pool="each", texts=["Unfunny"])
    assert marked(page) == ["", "Un", "funny"]


def test_tokens_are_never_guessed(reviews):
    arguments = reviews.model, reviews.inputs
    with pytest.raises(InputError, match="list of its tokens"):
        explore(*arguments, at="act", pool="each", texts=reviews.sentences)
    with pytest.raises(InputError, match="has a word at position 3"):
        explore(*arguments, at="act", pool="each", texts=[row[1:] for row in reviews.tokens])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"texts": TEXTS[:2]}, "3 inputs but 2 texts"),
        ({"texts": "abc"}, "must list a text for each input"),
        ({"texts": ["a", None, "c"]}, r"texts\[1\] must be a text"),
        ({"test_texts": TEXTS}, "needs the test inputs"),
        ({"texts": TEXTS, "test": SEEN}, "give test_texts"),
    ],
)
def test_texts_that_do_not_fit(options, message):
    with pytest.raises(InputError, match=message):
        explore(SEEN, **options)


def test_a_loader_must_keep_the_order_of_the_texts():
    from torch import tensor
    from torch.utils.data import DataLoader

    network = Network([([[1, -1]], None), ([[1]], [-1])])
    rows = tensor([[0.0, 1], [3, 0], [1, 1]])
    page = explore(network, DataLoader(rows, 2), texts=TEXTS)
    assert document(page.html)["examples"]["texts"]
    with pytest.raises(InputError, match="may shuffle"):
        explore(network, DataLoader(rows, 2, shuffle=True), texts=TEXTS)


def test_texts_give_away_nothing_else(reviews, monkeypatch):
    monkeypatch.setattr(examples, "_SHOWN_BYTES", 60)
    data = document(explore(reviews.model, reviews.inputs, at="act", texts=reviews.sentences).html)
    held = data["examples"]
    assert (data["input"], data["maps"], held["drawn"].any()) == (None, None, False)
    pairs = [(k, i) for k, i in zip(held["text"], held["index"], strict=True) if k >= 0]
    assert 0 < len(pairs) < len(reviews.sentences)
    assert all(held["texts"][k] == reviews.sentences[i] for k, i in pairs)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("texts.txt", "\r\n".join([*TEXTS, ""]).encode("utf-16")),
        ("texts.txt", "\n".join(TEXTS).encode("utf-8-sig")),
        ("texts.json", json.dumps(TEXTS).encode()),
    ],
    ids=["utf-16", "utf-8", "json"],
)
def test_the_command_reads_texts(name, content, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    SEEN.save("words.npz")
    Path(name).write_bytes(content)
    assert invoke(["explore", "words.npz", "--texts", name, "-o", "page.html"]) == 0
    assert "holds your inputs" in capsys.readouterr().out
    held = document(Path("page.html").read_text(encoding="utf-8"))["examples"]
    assert [held["texts"][k] for k in held["text"]] == TEXTS


def test_whole_numbers_are_tokens_only_to_an_embedding(reviews):
    from torch import nn

    table = np.random.default_rng(0).integers(-5, 5, (20, 3))
    model = nn.Sequential(nn.Linear(3, 4), nn.ReLU(), nn.Linear(4, 2))
    for names in None, ["age", "rooms", "floors"]:
        page = explore(model, table, at="1", feature_names=names, show_inputs=True)
        assert document(page.html)["input"]["names"] == (names or ["input 0", "input 1", "input 2"])
    page = explore(reviews.model, reviews.inputs["input_ids"], at="act", show_inputs=True)
    assert document(page.html)["input"] is None
