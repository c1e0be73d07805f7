"""Words at named sites of torch modules, against plain hooks and slicing."""

import copy
import warnings

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F
from torch.utils.data import DataLoader

import nialg
from nialg import AssumptionWarning, InputError, LimitError, capture, limits
from nialg.models import pooling
from tests.models.hooks import POOLS, expected_words, hooked

pytestmark = pytest.mark.filterwarnings("error::nialg.AssumptionWarning")

torch.manual_seed(0)
IMAGES, ROWS = torch.randn(7, 3, 6, 5), torch.randn(7, 4)
TOKENS = torch.randint(9, (5, 5))  # as many inputs as positions, so that their axes look alike
MASK = torch.tensor([[1] * 5, [1, 1, 0, 0, 0], [0, 0, 1, 1, 1], [0, 1, 0, 0, 0], [1] * 4 + [0]])


class Net(nn.Module):
    def __init__(self, body, **parts):
        super().__init__()
        self.body = body
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, x, attention_mask=None):
        return self.body(self, x, attention_mask)


def residual():
    """A ResNet's block, with one in-place ReLU for both activations as torchvision has it."""

    def body(m, x, _):
        y = m.second(m.relu(m.norm(m.first(x))))
        y += m.skip(x)
        return m.fc(m.relu(y).mean((2, 3)))

    convolutions = {"first": (3, 4, 1), "second": (4, 9, 1), "skip": (3, 9, 1)}
    parts = {name: nn.Conv2d(*sizes) for name, sizes in convolutions.items()}
    return Net(body, norm=nn.BatchNorm2d(4), relu=nn.ReLU(True), fc=nn.Linear(9, 3), **parts)


def text(body=lambda m, x, _: m.act(m.up(m.embed(x))), **parts):
    return Net(body, embed=nn.Embedding(9, 4), up=nn.Linear(4, 6), act=nn.GELU(), **parts).eval()


@pytest.mark.parametrize("pool", POOLS)
def test_each_call_of_a_shared_activation_is_a_layer(pool):
    model = residual()
    seen = capture(model, IMAGES, at="relu", pool=pool, batch_size=4)
    calls, scores = hooked(model.eval(), model.relu, IMAGES, before=True)
    words = [expected_words(values, pool, axis=1) for values in calls]
    assert np.array_equal(seen.words, np.hstack(words))
    assert np.array_equal(seen.predicted, scores.argmax(1).repeat_interleave(len(seen) // 7))
    assert seen.sites == ("relu#1", "relu#2")
    assert seen.names[-1] == ("relu#2[8,5,4]" if pool == "none" else "relu#2[8]")
    second = capture(model, IMAGES, at="relu#2", pool=pool)
    assert np.array_equal(second.words, words[1])
    assert second.names == seen.select_layers(2).names


@pytest.mark.parametrize("pool", POOLS)
def test_padding_never_counts_however_the_mask_is_passed(pool):
    model = text()
    (values,), _ = hooked(model, model.act, TOKENS, before=True)
    rows = [{"x": x, "attention_mask": mask} for x, mask in zip(TOKENS, MASK, strict=True)]
    forms = {"x": TOKENS, "attention_mask": MASK}, (TOKENS.numpy(), MASK), DataLoader(rows, 2)
    for inputs in forms:
        done = []
        seen = capture(model, inputs, at="act", pool=pool, progress=done.append)
        assert np.array_equal(seen.words, expected_words(values, pool, axis=2, mask=MASK))
        assert (seen.predicted, seen.classes, seen.ties, sum(done)) == (None, (0,), 0, 5)


def test_sites_are_listed_in_call_order_and_globs_follow_it():
    model = residual()
    listed = nialg.sites(model, IMAGES)
    assert [s.name for s in listed] == ["first", "norm", "relu#1", "second", "skip", "relu#2", "fc"]
    assert (listed[2].shape, listed[2].kind, listed[-1].shape) == ((4, 6, 5), "ReLU", (3,))
    assert capture(model, IMAGES, at=["s*", "first", "skip"]).sites == ("first", "second", "skip")


def test_the_model_runs_as_it_is_and_is_left_as_it_was():
    model, met = residual().to(torch.bfloat16), []
    model.fc.eval()
    model.first.register_forward_pre_hook(lambda m, args: met.append((m, args[0].dtype)))
    before, images = copy.deepcopy(model.state_dict()), IMAGES.bfloat16()
    seen = capture(model, images, at="norm")
    assert met == [(model.first, torch.bfloat16)]
    with pytest.raises(InputError, match="fails on inputs of shape"):
        capture(model, ROWS, at="norm")
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)
    assert torch.equal(images, IMAGES.bfloat16())
    assert [m for m in model.modules() if not m.training] == [model.fc]
    assert sum(len(m._forward_hooks) + len(m._forward_pre_hooks) for m in model.modules()) == 1
    (values,), _ = hooked(model.eval(), model.norm, images)
    assert np.array_equal(seen.words, expected_words(values, "max", axis=1))


@pytest.mark.parametrize("count", [1, 3, 5])
def test_layers_that_put_time_first(count):
    model = text(lambda m, x, _: m.lstm(m.embed(x).transpose(0, 1)), lstm=nn.LSTM(4, 7))
    values = model(TOKENS[:count])[0]
    assert np.array_equal(
        capture(model, TOKENS[:count], at="lstm", pool="last").words, values[-1] >= 0
    )


@pytest.mark.filterwarnings("ignore:.*nested tensors")
def test_torchs_own_transformer_with_padding():
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 8, batch_first=True), 1)
    model = text(lambda m, x, mask: m.body_(m.embed(x), None, mask == 0), body_=encoder)
    inputs = TOKENS[[1, 4]], MASK[[1, 4]]
    with pytest.warns(AssumptionWarning, match="last activation, at 'body_.layers.0.linear1'"):
        seen = capture(model, dict(zip(("x", "attention_mask"), inputs, strict=True)), pool="each")
    alone = [(x[mask > 0][None], mask[mask > 0][None]) for x, mask in zip(*inputs, strict=True)]
    words = [capture(model, one, at="*linear1", pool="each").words for one in alone]
    assert np.array_equal(seen.words, np.vstack(words))


def test_windows_are_not_taken_for_a_batch_of_their_size():
    model = text(lambda m, x, _: m.act(m.embed(x).repeat(2, 1, 1)))
    with pytest.raises(InputError, match=r"\(10, 5, 4\) has no row for each of 5 inputs"):
        capture(model, TOKENS, at="act")


def test_the_channels_follow_the_layer_unless_axis_is_given():
    def body(m, x, _):
        return m.last(m.up(m.first(m.conv(x)).transpose(1, 2)))

    model = Net(body, conv=nn.Conv1d(3, 4, 1), up=nn.Linear(4, 9), first=nn.ELU(), last=nn.SiLU())
    signals = IMAGES.flatten(2)
    assert [capture(model, signals, at=name).width for name in ("first", "last")] == [4, 9]
    words = capture(model, signals, at="conv", axis=-1, pool="mean").words
    assert np.array_equal(words, model.conv(signals).mean(1) >= 0)


@pytest.mark.parametrize("count", [1, 7])
def test_pixels_are_made_real_and_given_a_channel(count):
    model = nn.Sequential(nn.Conv2d(1, 4, 2), nn.ReLU())
    pixels = IMAGES[:count, 0].abs().mul(2).byte()
    assert capture(model, pixels.numpy(), at="1") == capture(model, pixels[:, None].float(), at="1")


def test_a_quantised_module():
    stubs = torch.ao.quantization
    model = nn.Sequential(stubs.QuantStub(), nn.Conv2d(3, 4, 2), nn.ReLU(), stubs.DeQuantStub())
    with warnings.catch_warnings(action="ignore"):
        model.qconfig = stubs.get_default_qconfig(torch.backends.quantized.engine)
        stubs.prepare(model.eval(), inplace=True)(IMAGES)
        stubs.convert(model, inplace=True)
    values = model[:2](IMAGES).dequantize()
    with pytest.warns(AssumptionWarning, match="last activation, at '2'"):
        seen = capture(model, IMAGES, pool="none")
    assert np.array_equal(seen.words, values.flatten(1) >= 0)
    assert seen.ties == (values == 0).sum() > 0


@pytest.mark.parametrize(
    ("wrap", "classes"),
    [
        (lambda z: (z, None), True),
        (lambda z: {"hidden": -z, "logits": z}, True),
        (lambda z: z[:, :, None, None], True),
        (lambda z: {"one": z, "other": z}, False),
        (lambda z: z[:, None].expand(-1, 2, -1), False),
        (lambda z: None, False),
    ],
)
def test_outputs_with_and_without_classes(wrap, classes):
    model = Net(lambda m, x, _: wrap(m.fc(x)), fc=nn.Linear(4, 3))
    predicted = capture(model, ROWS, at="fc").predicted
    assert np.array_equal(predicted, model.fc(ROWS).argmax(1)) if classes else predicted is None


@pytest.mark.parametrize("end", [torch.sigmoid, lambda z: z])
def test_a_lone_score_is_a_logit_or_a_probability(end):
    model = Net(lambda m, x, _: end(m.fc(x)).squeeze(), fc=nn.Linear(4, 1, bias=False))
    rows = torch.cat([ROWS, -ROWS])
    predicted = capture(model, rows, at="fc", batch_size=13).predicted
    assert np.array_equal(predicted, model.fc(rows)[:, 0] >= 0)


def test_without_classes_the_labels_group_the_inputs():
    model, labels = nn.Sequential(nn.Linear(4, 9)), list("zzzbbaa")
    seen = capture(model, ROWS, labels, at="0", classes=[], batch_size=2)
    assert (seen.classes, seen.labels.tolist(), seen.accuracy) == (("a", "b", "z"), labels, None)
    assert seen.code("b") == nialg.Code(model(ROWS[3:5]) >= 0)
    tokens = capture(text(), (TOKENS, MASK), [0, 1, 0, 1, 1], at="act", pool="each", classes="no")
    assert "".join(tokens.labels) == "nnnnn" + "oo" + "nnn" + "o" + "oooo"


def test_notes_on_what_was_read():
    lenet = nn.Sequential(nn.Conv2d(3, 2, 5), nn.ReLU(), nn.Flatten(), nn.Linear(4, 5), nn.Tanh())
    with pytest.warns(AssumptionWarning, match="convolutions '0' give no bits.*at=") as caught:
        assert capture(lenet.append(nn.Linear(5, 2)), IMAGES).width == 5
    assert [warning.filename for warning in caught] == [__file__]
    model = residual()
    functional = Net(lambda m, x, _: F.relu(m.conv(x)).mean((2, 3)).softmax(1), conv=model.first)
    for module, site in (model, "relu#2"), (nn.Sequential(functional, nn.Sigmoid()), "0.conv"):
        with pytest.warns(AssumptionWarning, match=f"last activation, at '{site}'"):
            assert capture(module, IMAGES) == capture(module, IMAGES, at=site)


def test_words_that_would_say_nothing_or_count_padding_are_refused():
    block = nn.Sequential(nn.Sequential(nn.Conv2d(3, 2, 2), nn.ReLU()))
    many = 9 * torch.cat([IMAGES, -IMAGES])
    with pytest.raises(InputError, match=r'no bit varies: with pool="max".*"mean"'):
        capture(block, many, at="0.1", batch_size=1)
    assert len(capture(block, many, at="0.1", pool="first", batch_size=1).code()) > 1
    with pytest.raises(InputError, match=r"'0' is never negative.*strict=True"):
        capture(block, 9 * IMAGES, at="0")
    assert not capture(block, 9 * IMAGES, at="0", strict=True, pool="none").words.all()
    with pytest.raises(InputError, match="do not match the attention_mask"):
        capture(text(), (TOKENS, MASK), at="act", axis=1)


def test_near_ties_are_counted_and_nan_is_refused():
    model = nn.Sequential(nn.Identity())
    seen = capture(model, torch.tensor([[1, 1e-7], [1, 0], [1, -0.5], [1, 1]]), at="0")
    assert ([seen[[k]].near_ties for k in range(4)], seen.ties) == ([1, 0, 0, 1], 1)
    with pytest.raises(InputError, match="NaN at '0' for the input at index 2"):
        capture(model, [[1, 2], [3, 4], [5, np.nan]], at="0", batch_size=2)


def test_the_fingerprint_follows_the_weights():
    model = residual()
    before = capture(model, IMAGES, at="fc").fingerprint
    assert capture(copy.deepcopy(model).double(), IMAGES[:2], at="norm").fingerprint == before
    model.norm.running_mean += 1
    assert capture(model, IMAGES, at="fc").fingerprint != before


@pytest.mark.parametrize("pool", POOLS)
def test_pooling_needs_nothing_from_the_device_but_packed_bits(pool, monkeypatch):
    """The CPU stands in for a GPU, by not being handed to numpy."""
    model, fetched, fetch = text(), [], pooling.fetch
    seen = capture(model, (TOKENS, MASK), at="act", pool=pool)
    monkeypatch.setattr(pooling, "_local", lambda rows: rows)
    monkeypatch.setattr(pooling, "fetch", lambda array: fetched.append(array) or fetch(array))
    assert capture(model, (TOKENS, MASK), at="act", pool=pool) == seen
    tables = [(array.dtype, tuple(array.shape)) for array in fetched if array.ndim > 1]
    assert tables == [(torch.uint8, (len(seen), -(-seen.width // 8)))]


def test_inputs_go_to_the_models_device():
    model, met = residual().to("meta"), []
    model.first.register_forward_pre_hook(lambda _, args: met.append(args[0].device.type))
    assert nialg.sites(model, IMAGES) == nialg.sites(residual(), IMAGES)
    with pytest.raises(InputError, match="meta device"):
        capture(model, IMAGES, at="fc")
    assert set(met) == {"meta"}


class Silent(nn.Module):
    def forward(self, x):
        return "no tensor"


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (TOKENS, {"at": "embd"}, "no site 'embd': the nearest names are 'embed'"),
        (TOKENS, {"at": "silent"}, "gives a str, and no tensor"),
        (TOKENS, {"at": ["act", "unused"]}, "'unused' cannot be read: the model does not run it"),
        (TOKENS, {"at": "act#2"}, "only 1 call"),
        (TOKENS, {"at": []}, "name of a site"),
        (TOKENS, {"at": "act", "pool": "sum"}, "pool must be one of"),
        (TOKENS, {"at": "act", "axis": 3}, "axis 3 cannot hold"),
        (TOKENS, {"at": "act", "layers": 0}, "layer 0"),
        (TOKENS, {"at": "act", "classes": "ab"}, "needs labels"),
        ([[1, 2], [3]], {"at": "act"}, "lengths run from 1 to 2"),
        ({"x": [TOKENS[0], TOKENS[1, :3]]}, {"at": "act"}, "'x' .* from 3 to 5: pad them"),
        ((TOKENS, MASK[:2]), {"at": "act"}, "one row for each input"),
        ((TOKENS, 0 * MASK), {"at": "act"}, "index 0 is all padding"),
        ({"ids": TOKENS}, {"at": "act"}, "unexpected keyword argument 'ids'"),
        (TOKENS + 9, {"at": "act"}, "index out of range"),
        (iter([TOKENS, TOKENS[:, :3]]), {"at": "act", "pool": "none"}, "change from .* index 5"),
    ],
)
def test_bad_input(inputs, options, message):
    def body(m, x, _):
        return m.silent(m.act(m.up(m.embed(x))))

    with pytest.raises(InputError, match=message):
        capture(text(body, silent=Silent(), unused=nn.ReLU()), inputs, **options)


def test_options_that_do_not_fit_the_sites(monkeypatch):
    with pytest.raises(InputError, match="the same positions"):
        capture(residual(), IMAGES, at=["norm", "fc"], pool="each")
    with pytest.raises(InputError, match="pool and axis apply to sites"):
        capture(nn.Sequential(nn.Linear(4, 2), nn.ReLU(), nn.Linear(2, 2)), ROWS, pool="mean")
    monkeypatch.setattr(limits, "MAX_NEURONS", 100)
    with pytest.raises(LimitError, match=r'120 neurons .* use pool="max"'):
        capture(residual(), IMAGES, at="norm", pool="none")


def test_feature_maps_at_sites():
    model = residual()
    model.fc = nn.Linear(9, 1000)
    seen = capture(model, IMAGES, at="second", pool="first")
    maps = nialg.feature_maps(model, IMAGES, at="second", pool="first")
    assert maps == nialg.feature_maps(seen, IMAGES)
    k = seen.words.std(axis=0).argmax()
    assert maps.of_neurons[k].name == f"second[{k}]"
    np.testing.assert_allclose(maps.of_neurons[k].active, IMAGES[seen.words[:, k]].double().mean(0))
    assert len({id(each.inactive) for each in maps.of_classes if each.state == "dead"}) == 1
    with pytest.raises(InputError, match="one word for each input"):
        nialg.feature_maps(model, IMAGES, at="second", pool="each")


def test_narrow_token_ids_that_the_model_lays_end_to_end():
    flat = text(lambda m, x, _: m.act(m.up(m.embed(x).flatten(0, 1))))
    values = flat.up(flat.embed(TOKENS))
    seen = capture(flat, TOKENS.numpy().astype(np.uint16), at="act", pool="last")
    assert np.array_equal(seen.words, values[:, -1] >= 0)


def test_a_glob_reads_the_same_sites_in_a_last_batch_of_one():
    model = text(
        lambda m, x, _: m.embed(x) + m.place(torch.arange(5)[None]), place=nn.Embedding(5, 4)
    )
    assert capture(model, TOKENS, at="*", batch_size=2).sites == ("embed",)


def test_a_page_of_a_model_with_no_classes():
    page = nialg.explorer.explore(
        nn.Sequential(nn.Conv2d(3, 4, 6, padding=1)), IMAGES, list("aabbbcc"), at="0", pool="first"
    )
    assert page.report.status == "holds"
