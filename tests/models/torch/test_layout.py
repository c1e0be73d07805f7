"""Models whose axes or batches invite a wrong reading: each gets the right words, or says so."""

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F

import nialg
from nialg import InputError, capture
from nialg.models import pooling
from tests.models.test_sites import MASK, ROWS, TOKENS, Net, text

pytestmark = pytest.mark.filterwarnings("error::nialg.AssumptionWarning")

SIGNALS = torch.randn(7, 3, 10, generator=torch.Generator().manual_seed(0))


def mixed(body, channels=4):
    return Net(body, conv=nn.Conv1d(3, channels, 1), up=nn.Linear(channels, 9), act=nn.ELU())


def test_each_call_of_a_shared_activation_has_its_own_channels():
    model = mixed(lambda m, x, _: m.act(m.up(m.act(m.conv(x)).mT)))
    first = model.conv(SIGNALS)
    means = torch.hstack([first.mean(2), model.up(F.elu(first).mT).mean(1)])
    assert np.array_equal(capture(model, SIGNALS, at="act", pool="mean").words, means >= 0)


def test_channels_are_followed_through_pooling_and_a_transpose():
    model = mixed(lambda m, x, _: m.act(F.avg_pool1d(m.conv(x), 2).mT))
    assert capture(model, SIGNALS, at="act").width == 4


@pytest.mark.parametrize("turn", [lambda z: z.mT, lambda z: z.mT.contiguous() + 1e-9])
def test_a_square_site_that_was_transposed_asks_for_its_axis(turn):
    model = mixed(lambda m, x, _: m.act(turn(m.conv(x))), channels=10)
    with pytest.raises(InputError, match="as many channels as positions"):
        capture(nn.Sequential(nn.ELU()), model.conv(SIGNALS), at="0")
    with pytest.raises(InputError, match=r"as many channels as positions.*axis="):
        capture(model, SIGNALS, at="act")
    words = capture(model, SIGNALS, at="act", axis=-1, pool="first").words
    assert np.array_equal(words, model.conv(SIGNALS)[:, :, 0] >= 0)
    assert capture(mixed(lambda m, x, _: m.act(m.conv(x) + 1), 10), SIGNALS, at="act").width == 10


def test_a_table_of_positions_is_not_taken_for_a_batch_of_its_length():
    model = text(lambda m, x, _: m.embed(x) + m.place(torch.arange(5)), place=nn.Embedding(5, 4))
    assert capture(model, TOKENS, at="*").sites == ("embed",)
    with pytest.raises(InputError, match="no row for each"):
        capture(model, TOKENS, at="place")


def test_one_module_may_put_time_first_in_only_one_of_its_calls():
    model = text(lambda m, x, _: m.act(m.act(m.embed(x)).transpose(0, 1)))
    words = capture(model, TOKENS, at="act", pool="last").words
    assert np.array_equal(words, (model.embed(TOKENS)[:, -1] >= 0).repeat(1, 2))


@pytest.mark.parametrize("size", [1, 2, 4])
def test_tokens_that_are_laid_end_to_end_position_by_position(size):
    model = text(lambda m, x, _: m.act(m.embed(x.T).flatten(0, 1)))
    seen = capture(model, TOKENS, at="act", pool="each", batch_size=size)
    assert np.array_equal(seen.words, model.embed(TOKENS).flatten(0, 1) >= 0)


def test_tokens_in_an_order_of_the_models_own_are_refused():
    model = text(lambda m, x, _: m.act(m.embed(x.flatten().flip(0))))
    with pytest.raises(InputError, match="no row for each"):
        capture(model, torch.arange(9).view(3, 3), at="act")


@pytest.mark.parametrize(
    ("layer", "inputs", "message"),
    [
        (nn.LSTM(10, 2), SIGNALS, "steps of one sequence"),
        (nn.GRU(4, 2, batch_first=True), ROWS, "steps of one sequence"),
        (nn.TransformerEncoderLayer(10, 2, 4), SIGNALS, "steps of one sequence"),
        (nn.BatchNorm1d(4, track_running_stats=False), ROWS, "no running statistics"),
        (Net(lambda m, x, _: F.dropout(x)), ROWS, "random even in eval mode"),
        (
            Net(lambda m, x, _: F.batch_norm(x, None, None, training=True)),
            ROWS,
            "rest of its batch",
        ),
    ],
)
def test_words_that_depend_on_more_than_the_input_are_refused(layer, inputs, message):
    with pytest.raises(InputError, match=message):
        capture(nn.Sequential(layer), inputs, at="0", batch_size=4)


@pytest.mark.parametrize("mask", [MASK == 0, torch.where(MASK == 0, -torch.inf, 0.0)])
def test_torchs_own_name_for_the_mask(mask):
    class Encoder(nn.Module):
        def __init__(self):
            super().__init__()
            self.body = text()

        def forward(self, x, src_key_padding_mask=None, mask=None):
            return self.body(x)

    model = Encoder()
    expected = model.body.up(model.body.embed(TOKENS))[MASK > 0] >= 0
    for inputs in (TOKENS, mask), {"x": TOKENS, "src_key_padding_mask": mask}:
        assert np.array_equal(capture(model, inputs, at="body.act", pool="each").words, expected)
    with pytest.raises(InputError, match="which entries of 'mask' mark padding"):
        capture(model, {"x": TOKENS, "mask": mask}, at="body.act")


def test_an_additive_mask_is_not_read_upside_down():
    with pytest.raises(InputError, match="negative entries"):
        capture(text(), (TOKENS[1:], (MASK[1:] - 1) * 1e4), at="act")


def test_a_loss_is_no_score_in_a_last_batch_of_one():
    model = Net(lambda m, x, _: m.fc(x).mean(), fc=nn.Linear(4, 3))
    assert capture(model, ROWS, at="fc", batch_size=3).predicted is None
    with pytest.raises(InputError, match="no class scores from the input at index 1"):
        capture(model, iter([ROWS[:1], ROWS[1:]]), at="fc")


def test_selected_layers_equal_their_own_capture_and_file(tmp_path):
    model = nn.Sequential(nn.Linear(4, 300), nn.Linear(300, 3))
    narrow = capture(model, ROWS, at="*").select_layers(2)
    narrow.save(tmp_path / "narrow.npz")
    assert nialg.read_capture(tmp_path / "narrow.npz") == narrow
    assert narrow == capture(model, ROWS, at="*", layers=2)
    assert narrow[torch.tensor([1])] == narrow[torch.arange(7) == 1] == narrow[1:2]


def test_one_feature_and_a_final_softmax_make_a_chain():
    model = nn.Sequential(nn.Linear(1, 3), nn.ReLU(), nn.Linear(3, 2), nn.Softmax(1))
    seen = capture(nialg.load_network(model), ROWS[:, :1])
    assert np.array_equal(seen.words, model[0](ROWS[:, :1]) >= 0)


@pytest.mark.parametrize("tolerance", [0.0, 1e-6])
@pytest.mark.parametrize("odd", [0.5, 0, 1e-9, 2, 2 - 1e-7, np.inf, -np.inf, np.nan])
def test_numpys_shortcuts_agree_with_the_work_on_a_device(odd, tolerance, monkeypatch):
    rows = np.array([[1, -3, 2], [2, odd, -1], [1e-8, 2e-8, -1e-8]])
    monkeypatch.setattr(pooling, "_local", lambda rows: rows)
    quick, full = (
        [*pooling.signs(table, False, tolerance), *pooling.winners(table, 0, False, tolerance)]
        for table in (rows, torch.tensor(rows))
    )
    np.testing.assert_equal(quick, full)
